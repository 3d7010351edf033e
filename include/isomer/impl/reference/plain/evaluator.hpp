#pragma once

// Evaluates a graph in plain float64, with or without the noisy runs.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/impl/reference/noise.hpp"
#include "isomer/impl/reference/plain/kernels.hpp"
#include "isomer/impl/reference/plain/runs.hpp"

namespace isomer::detail::plain {

class Evaluator {
 public:
  using Visit = std::function<void(NodeId, const Runs&)>;

  Evaluator(const Graph& graph, const OpaqueRunner& run_opaque, bool with_noise)
      : graph_(&graph), run_opaque_(&run_opaque), with_noise_(with_noise), values_(graph.size()) {}

  /// Shows each value to `visit`, and drops it after its last use. False if the result is undefined.
  bool run(const Tensors& inputs, const Visit& visit) {
    check_inputs(*graph_, inputs);
    auto next_input = inputs.begin();
    for (id_ = 0; id_ < graph_->size(); ++id_) {
      check_time();
      const Tensor* given = node().is(ops::input) ? &*next_input++ : node().data.get();
      values_[id_] = given != nullptr ? Runs{to_reals(*given)} : compute();
      if (with_noise_) doubt_what_is_out_of_range(values_[id_], given != nullptr);
      visit(id_, values_[id_]);
      for (const NodeId operand : node().operands) {
        if (is_last_user(*graph_, operand, id_)) values_[operand] = {};
      }
    }
    return is_defined_;
  }

 private:
  static constexpr std::size_t plain_run = noisy_runs;

  const Node& node() const { return (*graph_)[id_]; }
  DType dtype() const { return node().type.dtype; }

  bool has_noisy_operands() const {
    return std::ranges::any_of(node().operands, [&](NodeId from) { return !values_[from].noisy.empty(); });
  }

  std::vector<const Reals*> operands_in(std::size_t run) const {
    std::vector<const Reals*> operands;
    for (const NodeId from : node().operands)
      operands.push_back(run == plain_run ? &values_[from].centres : &values_[from].in_run(run));
    return operands;
  }

  Runs compute() {
    const Kernel kernel = graph_->with_call(node(), kernel_for);
    const auto is_float_value = [&](NodeId id) { return is_float(graph_->type(id).dtype); };
    const bool decides = !is_float(dtype()) && std::ranges::any_of(node().operands, is_float_value);
    const bool meets_steps =
        kernel == nullptr && has_noisy_operands() && (decides || (!node().foreign && may_jump(*node().op)));
    if (meets_steps) return node().foreign ? across_opaque_steps() : across_steps();
    const auto in_run = [&](std::size_t run) {
      const std::vector<const Reals*> operands = operands_in(run);
      const bool with_errors = with_noise_ && run == plain_run;
      if (node().foreign) return by_backend(operands, with_errors);
      if (kernel == nullptr) return on_numbers(operands, run == plain_run);
      return graph_->with_call(node(), [&](const Call& call) { return kernel(operands, call, with_errors); });
    };
    Computed plain = in_run(plain_run);
    if (node().is(ops::gather)) check_indices();
    Runs value{std::move(plain.values)};
    for (std::size_t run = 0; has_noisy_operands() && run < noisy_runs; ++run)
      value.noisy.push_back(in_run(run).values);
    if (with_noise_ && plain.error_scales.size() > 0) add_noise(value, plain.error_scales);
    return value;
  }

  void check_indices() {
    const std::size_t size = to_size(graph_->type(node().operands[0]).shape[node()["axis"].as<Int>()]);
    for (const double index : values_[node().operands[1]].centres.storage())
      is_defined_ = is_defined_ && (std::isnan(index) || is_index(index, size));
  }

  Numbers evaluate_on(const std::vector<Numbers>& operands) const {
    std::vector<const Numbers*> pointers;
    for (const Numbers& operand : operands) pointers.push_back(&operand);
    return evaluate_node(*graph_, node(), pointers);
  }

  static bool is_known(const Number& y) {
    return y.trust() <= (y.is_float() ? Trust::disputed : Trust::sure);
  }

  /// In the plain run an element that is not known keeps its centre, and gets an error that is NaN.
  Computed on_numbers(Arguments operands, bool is_plain_run) {
    std::vector<Numbers> numbers;
    for (const Reals* operand : operands)
      numbers.push_back(exact_numbers(*operand, graph_->type(node().operands[numbers.size()]).dtype));
    const Numbers result = evaluate_on(numbers);
    const bool rounds = is_float(dtype()) && !node().op->moves_data;
    const bool is_sum = !node().op->is_elementwise();
    Computed computed{unset(node().type.shape), unset(is_plain_run ? node().type.shape : Shape{0})};
    for (std::size_t i = 0; i < result.size(); ++i) {
      const Number& y = result.data()[i];
      computed.values.data()[i] = is_plain_run || is_known(y) ? y.centre() : NAN;
      if (!is_plain_run) continue;
      const double noise = rounds && y.radius() > 0 ? noise_for(y, is_sum) / y.rounding() : 0;
      computed.error_scales.data()[i] = is_known(y) ? noise : NAN;
      is_defined_ = is_defined_ && y.trust() != Trust::undefined;
    }
    return computed;
  }

  PlainBounds bounds_of(NodeId id) const {
    PlainBounds bounds{graph_->type(id)};
    append_bounds(bounds, values_[id]);
    return bounds;
  }

  /// Noise may miss a step that rounding finds, so the operands come with all the error that they are
  /// allowed.
  Runs across_steps() {
    std::vector<Numbers> operands;
    for (const NodeId from : node().operands) operands.push_back(bounds_of(from).whole());
    const Numbers result = evaluate_on(operands);
    Runs value{unset(node().type.shape)};
    std::ranges::transform(flat(result), value.centres.data(), &Number::centre);
    for (std::size_t i = 0; i < result.size(); ++i) {
      const Number& y = result.data()[i];
      if (!is_known(y)) {
        // Taking the other branch of a choice may well change little.
        value.set_noisy(i, dtype() == DType::boolean ? 1 - y.centre() : NAN);
      } else if (y.is_float() && y.radius() > 0) {
        value.part_runs();
        for (std::size_t run = 0; run < noisy_runs; ++run)
          value.noisy[run].data()[i] += y.radius() * noise_factor(mix(id_, 0), run, i, y.centre());
      }
    }
    return value;
  }

  /// As when it quantises. Two of the runs take its operands to either end of their allowed error.
  Runs across_opaque_steps() const {
    Runs value{by_backend(operands_in(plain_run), false).values};
    value.noisy.push_back(by_backend(operands_in(0), false).values);
    for (const double side : {-1, 1}) {
      std::vector<Reals> ends;
      for (const NodeId from : node().operands) {
        const PlainBounds bounds = bounds_of(from);
        Reals& end = ends.emplace_back(values_[from].centres);
        for (std::size_t i = 0; double& x : end.storage()) x += side * bounds.allowed[i++];
      }
      std::vector<const Reals*> operands;
      for (const Reals& end : ends) operands.push_back(&end);
      value.noisy.push_back(by_backend(operands, false).values);
    }
    return value;
  }

  /// Nothing is known of an opaque node's kernel, so it is allowed the usual error.
  Computed by_backend(Arguments operands, bool with_errors) const {
    Graph alone;
    Tensors inputs;
    Node copy = node();
    bool is_known = true;
    for (std::size_t i = 0; NodeId& operand : copy.operands) {
      const bool is_constant = (*graph_)[operand].is_leaf() && !(*graph_)[operand].is(ops::input);
      const Reals& values = *operands[i++];
      is_known = is_known && std::ranges::none_of(values.storage(), [](double x) { return std::isnan(x); });
      if (!is_constant) inputs.push_back(rounded(values, graph_->type(operand).dtype));
      operand = is_constant ? alone.add((*graph_)[operand]) : alone.input(graph_->type(operand));
    }
    alone.output(alone.add(std::move(copy)));
    const std::optional<Tensor> given = is_known ? (*run_opaque_)(alone, inputs) : std::nullopt;
    if (!given || given->type() != node().type) return {Reals(extents(node().type.shape), NAN)};
    Computed result{to_reals(*given)};
    if (!with_errors || !is_float(dtype())) return result;
    const double typical = typical_of({result.values.storage().begin(), result.values.storage().end()});
    const double roundings = usual_error(dtype()) / allowed_by_noise(rounding_of(dtype()), 0);
    result.error_scales = result.values;
    for (double& y : result.error_scales.storage()) y = roundings * (std::abs(y) + typical);
    return result;
  }

  void add_noise(Runs& value, const Reals& scales) const {
    const Formula* const formula = graph_->with_call(node(), formula_for);
    const bool may_be_exact = formula != nullptr && formula->is_correctly_rounded;
    // In float64 everything fits, since the centre is rounded too.
    const DType exact_in = dtype() == DType::f64 ? DType::f32 : dtype();
    const bool is_whole = !is_float(dtype());
    const double rounding = is_whole ? 0 : rounding_of(dtype());
    const double flushed = is_whole ? 0 : power_of_two(facts(dtype()).min_exponent);
    const std::uint64_t salt = mix(id_, 0);
    for (std::size_t i = 0; i < scales.size(); ++i) {
      const double centre = value.centres.data()[i];
      const double scale = scales.data()[i];
      if (scale == 0 || std::isinf(centre) || (is_whole && !std::isnan(scale))) continue;
      if (may_be_exact && value.in_run(0).data()[i] == centre && round_to(exact_in, centre) == centre)
        continue;
      if (value.noisy.empty()) value.part_runs();
      const double noise = (rounding * scale) + (std::abs(centre) < flushed ? std::abs(centre) : 0);
      for (std::size_t run = 0; run < noisy_runs; ++run)
        value.noisy[run].data()[i] += noise * noise_factor(salt, run, i, centre);
    }
  }

  /// A compiler may overflow where float64 does not, or keep the value wider, so the runs do both. An integer
  /// may wrap, or have more digits than a double.
  void doubt_what_is_out_of_range(Runs& value, bool is_given) const {
    if (is_given ? facts(dtype()).digits <= 53 : node().op->moves_data) return;
    const bool is_whole = !is_float(dtype());
    const double high = is_whole ? std::min(static_cast<double>(highest_integer(dtype())), 0x1p53 - 1)
                                 : facts(dtype()).largest;
    const double low = is_whole ? std::max(static_cast<double>(lowest_integer(dtype())), 1 - 0x1p53) : -high;
    for (std::size_t i = 0; i < value.centres.size(); ++i) {
      const double centre = value.centres.data()[i];
      if (!(centre < low || centre > high) || std::isinf(centre)) continue;
      value.part_runs();
      value.noisy[0].data()[i] = is_whole ? NAN : std::copysign(HUGE_VAL, centre);
    }
  }

  const Graph* graph_;
  const OpaqueRunner* run_opaque_;
  bool with_noise_;
  std::vector<Runs> values_;
  NodeId id_ = 0;
  bool is_defined_ = true;
};

}  // namespace isomer::detail::plain
