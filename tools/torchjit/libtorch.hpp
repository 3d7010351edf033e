#pragma once

// All that the worker asks of LibTorch, in plain types: neither side sees the other's headers.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace isomer::detail::libtorch {

struct Array {
  int dtype = 0;  ///< An isomer::DType.
  std::vector<std::int64_t> shape = {};
  std::string bytes = {};                 ///< Row-major.
  std::vector<std::int64_t> layout = {};  ///< The axes in the order to store them in; empty for row-major.
};

struct Task {
  std::string source = {};  ///< One TorchScript function.
  std::vector<Array> arguments = {};
  bool optimise = true;
  bool onednn = true;
  int threads = 1;
};

struct Result {
  std::vector<Array> outputs = {};
  std::vector<Array> arguments = {};  ///< As the run left them.
  bool fused = false;
};

/// TorchScript does not take the source.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns LibTorch's version. Throws if the target is not there.
std::string start(const std::string& target);
Result run(const Task& task);

}  // namespace isomer::detail::libtorch
