"""Runs an AOTInductor package as it is deployed: in a C++ program on LibTorch, with no Python in it."""

from __future__ import annotations

import os
import subprocess
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_unflatten

# Given a package and a file with its inputs, it replaces those by the inputs afterwards and the outputs.
_SOURCE = """
#include <torch/csrc/inductor/aoti_package/model_package_loader.h>
#include <torch/csrc/jit/serialization/pickle.h>
#include <fstream>

int main(int, char** argv) {
  std::ifstream file(argv[2], std::ios::binary);
  const c10::IValue given = torch::jit::pickle_load({std::istreambuf_iterator<char>(file), {}});
  std::vector<at::Tensor> inputs;
  for (const c10::IValue& x : given.toListRef()) inputs.push_back(x.toTensor());
  torch::inductor::AOTIModelPackageLoader package(argv[1]);
  c10::List<std::optional<at::Tensor>> outputs;
  // A storage is saved in one dtype, which a bit view lacks. Python's None comes as an undefined tensor.
  for (const at::Tensor& y : package.run(inputs))
    outputs.push_back(y.defined() ? std::optional(y.clone()) : std::nullopt);
  const std::vector<char> bytes = torch::jit::pickle_save(std::tuple(inputs, outputs));
  std::ofstream(argv[2], std::ios::binary).write(bytes.data(), bytes.size());
}
"""


def native_program() -> Path:
    """A package needs the LibTorch that made it, so the program is built against the installed PyTorch."""
    from torch._inductor.cpp_builder import get_cpp_compiler

    home = Path(torch.__file__).parent
    program = Path(os.environ.get("ISOMER_CACHE") or tempfile.mkdtemp(), "libtorch-runner", *home.parts[1:])
    program /= f"{torch.__version__}-{zlib.crc32(_SOURCE.encode())}"
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        partial = f"{program}.{os.getpid()}"
        flags = ["-std=c++20", f"-I{home}/include", f"-L{home}/lib", f"-Wl,-rpath,{home}/lib"]
        command = [get_cpp_compiler(), "-xc++", "-", *flags, "-ltorch_cpu", "-lc10", "-o", partial]
        build = subprocess.run(command, input=_SOURCE, capture_output=True, text=True)
        if build.returncode != 0:
            raise NotImplementedError(f"no program can be built on this LibTorch: {build.stderr[-300:]}")
        os.replace(partial, program)
    return program


def loaded_natively(package: str, nesting: Any) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        inputs, exchange = list(filter(torch.is_tensor, tree_leaves(args))), f"{package}.tensors"
        torch.save(inputs, exchange)
        run = subprocess.run([native_program(), package, exchange], capture_output=True, text=True)
        if run.returncode != 0:
            raise RuntimeError(
                f"LibTorch ends with status {run.returncode}: {run.stderr.partition('what():')[2]}"
            )
        afterwards, outputs = torch.load(exchange, weights_only=False)
        for x, after in zip(inputs, afterwards):
            if not x.equal(after):
                x.untyped_storage().copy_(after.untyped_storage())
        return tree_unflatten(outputs, nesting)

    return call
