"""Models as folders of JSON and safetensors. Loading one runs no code."""
