// A formula on the caller's own arrays. The adapter compiles it once, and each call only launches.
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "harness/core/arrays/lent_files.hpp"
#include "harness/workloads/jit/setup.hpp"
#include "python/_reprise/kernels/call.hpp"
#include "python/_reprise/kernels/jit_shortcut.hpp"
#include "reference/jit/map.hpp"

#ifdef REPRISE_HAS_CUDA
#include "gpu/jit/map.hpp"
#include "harness/core/device/device.hpp"
#endif

namespace reprise::python {
namespace {

namespace adapter = harness::jit_adapter;
using Form = std::pair<harness::Shape, std::string_view>;  // With the type's name.

Form form_of(const harness::ArraySpec& spec) {
  return {spec.shape, name_of(spec.dtype)};
}

class Formula {
 public:
  explicit Formula(harness::Problem problem) : problem_(std::move(problem)) {}

  const adapter::Setup& setup() const { return problem_.setup<adapter::Setup>(); }
  bool reduces() const { return setup().program().reduction != jit::Reduction::none; }
  Form result() const { return form_of(adapter_result()); }

  std::map<std::string, Form> arrays() const {
    std::map<std::string, Form> forms;
    for (const auto& [name, spec] : problem_.input_specs()) forms[name] = form_of(spec);
    return forms;
  }

  // In the order in which the program takes those that are numbers.
  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const jit::Node& node : jit::parse(setup().formula).free_names()) all.push_back(node.name);
    return all;
  }

  bool is_short() const { return Shortcut::suits(setup().program(), setup().sides()); }
  Shortcut shortcut(const nb::dict& arguments, nb::handle result) const {
    return {setup().program(), setup().sides(), arguments, result};
  }

  void require_as_compiled(const std::map<std::string, Operand>& arrays, std::size_t scalars,
                           const Operand& result) const {
    const auto fits = [&](const auto& input) {
      return arrays.at(input.first).view.spec == input.second;
    };
    if (!std::ranges::all_of(problem_.input_specs(), fits) ||
        result.view.spec != adapter_result() ||
        std::cmp_not_equal(scalars, setup().program().scalars))
      throw std::logic_error("the formula was compiled for other arguments");
  }

#ifdef REPRISE_HAS_CUDA
  // For the current device.
  const gpu::Map& kernel() {
    const int device = harness::current_device();
    const std::scoped_lock lock(guard_);
    if (const auto found = kernels_.find(device); found != kernels_.end()) return found->second;
    gpu::KernelCache cache(gpu::KernelCache::usual_folder());
    return kernels_.try_emplace(device, cache, setup().program(), setup().sides()).first->second;
  }
#endif

 private:
  const harness::ArraySpec& adapter_result() const {
    return problem_.common.outputs.begin()->second;
  }

  harness::Problem problem_;
#ifdef REPRISE_HAS_CUDA
  std::mutex guard_;
  std::map<int, gpu::Map> kernels_;
#endif
};

// Preparing a case reads only the headers of its files.
Formula* compile(const std::map<std::string, std::string>& settings,
                 const std::map<std::string, Form>& files) {
  harness::Views headers;
  for (const auto& [name, form] : files)
    headers[name] = {{harness::dtype_named(form.second), form.first}};
  const harness::LentFiles lent(headers);
  std::vector<harness::Setting> listed;
  listed.reserve(settings.size());
  for (const auto& [key, value] : settings) listed.push_back({key, value});
  return new Formula(
      harness::Problem::of<adapter::Setup>(harness::request_for<adapter::Params>(listed)));
}

// The kernel loads 16 bytes at a time, and a slice may start anywhere.
harness::ArrayView read_aligned(Call& call, const Operand& operand) {
  harness::ArrayView array = call.read(operand);
  if (!call.is_on_gpu() || std::bit_cast<std::uintptr_t>(array.data) % 16 == 0) return array;
  void* aligned = call.scratch(array.spec.bytes());
  call.copy(aligned, array.data, array.spec.bytes());
  return {array.spec, aligned};
}

void evaluate(const Place& place, Formula& formula, const std::map<std::string, Operand>& arrays,
              const std::vector<double>& scalars, const Operand& result) {
  formula.require_as_compiled(arrays, scalars.size(), result);
  // The cores read the arrays sooner than the bus carries them.
  run(place, /*is_worth_gpu=*/false, [&](Call& call) {
    harness::Views inputs;
    for (const auto& [name, operand] : arrays) inputs[name] = read_aligned(call, operand);
    jit::Data data = formula.setup().data(inputs);
    data.scalars = scalars;
    void* written = call.write(result).data;
#ifdef REPRISE_HAS_CUDA
    if (call.is_on_gpu()) {
      void* scratch = formula.reduces() ? call.scratch(gpu::Map::scratch_bytes) : nullptr;
      return formula.kernel()(data, written, scratch, call.stream());
    }
#endif
    reference::map(formula.setup().program(), data, written, call.progress, jit::Maths::packed);
  });
}

}  // namespace
}  // namespace reprise::python

NB_MODULE(jit, module) {
  using namespace reprise::python;
  nb::class_<Formula>(module, "Formula")
      .def("reduces", &Formula::reduces)
      .def("result", &Formula::result)
      .def("arrays", &Formula::arrays)
      .def("names", &Formula::names)
      .def("is_short", &Formula::is_short)
      .def("shortcut", &Formula::shortcut);
  nb::class_<Shortcut>(module, "Shortcut").def("__call__", &Shortcut::operator());
  define(module, "compile", compile, nb::rv_policy::take_ownership);
  define(module, "evaluate", evaluate);
}
