"""Builds the native kernels with CMake and ninja. Everything else is declared in pyproject.toml."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class CMakeBuild(build_ext):
    def build_extension(self, ext: Extension) -> None:
        folder = Path(self.build_temp).resolve()
        options = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_LIBRARY_OUTPUT_DIRECTORY": Path(self.get_ext_fullpath(ext.name)).resolve().parent,
            "Python_EXECUTABLE": sys.executable,
            "pybind11_DIR": pybind11.get_cmake_dir(),
        }
        # --fresh: an earlier build's cache names the tools of a build environment that pip has deleted.
        configure = ["cmake", "--fresh", "-G", "Ninja", "-S", Path(__file__).parent, "-B", folder]
        configure += [f"-D{name}={value}" for name, value in options.items()]
        subprocess.run(configure + shlex.split(os.environ.get("CMAKE_ARGS", "")), check=True)
        subprocess.run(["cmake", "--build", folder], check=True)


setup(ext_modules=[Extension("gchgnn._C", sources=[])], cmdclass={"build_ext": CMakeBuild})
