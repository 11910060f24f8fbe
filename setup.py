"""Builds the native kernels with CMake and ninja. Everything else is declared in pyproject.toml."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


def cuda_architectures() -> str:
    """TORCH_CUDA_ARCH_LIST in CMake's words, where a bare number is machine code with PTX."""
    entries = re.findall(r"[^\s;,]+", os.environ.get("TORCH_CUDA_ARCH_LIST", "")) or ["8.0", "9.0+PTX"]
    matches = [re.fullmatch(r"(\d+)\.(\d[af]?)(\+PTX)?", entry) for entry in entries]
    if not all(matches):
        sys.exit(f"error: TORCH_CUDA_ARCH_LIST must hold numbers such as '8.0;9.0+PTX', not {' '.join(entries)!r}.")
    return ";".join(f"{match[1]}{match[2]}{'' if match[3] else '-real'}" for match in matches if match)


def cuda_options() -> dict[str, str]:
    """CUDA is built where nvcc is found. GCHGNN_CUDA=1 insists on it, and 0 leaves it out."""
    wanted, home = os.environ.get("GCHGNN_CUDA"), os.environ.get("CUDA_HOME")
    places = [os.environ.get("CUDACXX"), home and f"{home}/bin/nvcc", "nvcc", "/usr/local/cuda/bin/nvcc"]
    nvcc = next(filter(None, map(shutil.which, filter(None, places))), None)
    if wanted == "1" and not nvcc:
        sys.exit("error: GCHGNN_CUDA=1, but nvcc was not found. Put it on PATH, or set CUDA_HOME.")
    if wanted == "0" or not nvcc:
        return {}
    return {"CMAKE_CUDA_COMPILER": nvcc, "CMAKE_CUDA_ARCHITECTURES": cuda_architectures()}


class CMakeBuild(build_ext):
    def build_extension(self, ext: Extension) -> None:
        folder = Path(self.build_temp).resolve()
        options = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_LIBRARY_OUTPUT_DIRECTORY": Path(self.get_ext_fullpath(ext.name)).resolve().parent,
            "Python_EXECUTABLE": sys.executable,
            "pybind11_DIR": pybind11.get_cmake_dir(),
            **cuda_options(),
        }
        # --fresh: an earlier build's cache names the tools of a build environment that pip has deleted.
        configure = ["cmake", "--fresh", "-G", "Ninja", "-S", Path(__file__).parent, "-B", folder]
        configure += [f"-D{name}={value}" for name, value in options.items()]
        subprocess.run(configure + shlex.split(os.environ.get("CMAKE_ARGS", "")), check=True)
        subprocess.run(["cmake", "--build", folder], check=True)


setup(ext_modules=[Extension("gchgnn._C", sources=[])], cmdclass={"build_ext": CMakeBuild})
