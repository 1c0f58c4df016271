#include "harness/workloads/muca/setup.hpp"

namespace reprise::harness::muca_adapter {
namespace {

// A step is one walk. Once the run is over, the steps that are left do nothing.
class Sampler : public Stepper {
 public:
  Sampler(const Setup& setup, const Bindings& bindings, std::unique_ptr<muca::Walkers> walkers)
      : Stepper(setup.iterations + 1 + setup.settings().periods(), bindings),
        setup_(setup),
        walkers_(std::move(walkers)) {
    keep(spins.name, spins.in(bindings));
    keep_numbers("counts", {&converged_, &course_.width, &course_.walks});
    keep_numbers("amounts", {&result_.flips, &course_.updates, &course_.share_done});
    keep(
        ln_weights.name,
        [this] { return Array::of({std::ssize(result_.ln_weights)}, result_.ln_weights); },
        [this](const Array& saved) {
          result_.ln_weights.assign(saved.values<float>().begin(), saved.values<float>().end());
        });
    keep_table(blocks.name, result_.blocks, setup.lattice.levels());
    keep_table("iterations", iterations_, 2 + setup.lattice.levels());
  }

  void finish() override {
    for (const auto& [name, array] : to_arrays(setup_, result_))
      bindings_.copy(bindings_.outputs.at(name).data, array.data(), array.spec().bytes());
  }
  std::optional<double> work_done() const override { return result_.flips; }

 private:
  using Table = std::vector<std::vector<std::int64_t>>;

  void start() override { course_ = {}; }
  void take_steps(std::int64_t /*first*/, std::int64_t count) override {
    for (; count > 0 && !course_.is_over(setup_.settings()); --count) {
      take_step(setup_.settings(), *walkers_, course_);
      progress(course_.share_done);
    }
  }

  void keep_table(const char* name, Table& rows, std::int64_t width) {
    const auto get = [&rows, width] {
      std::vector<std::int64_t> all;
      for (const auto& row : rows) all.insert(all.end(), row.begin(), row.end());
      return Array::of({std::ssize(rows), width}, all);
    };
    keep(name, get, [&rows, width](const Array& saved) {
      rows.clear();
      for (auto rest = saved.values<std::int64_t>(); std::ssize(rest) >= width;
           rest = rest.subspan(width))
        rows.emplace_back(rest.begin(), rest.begin() + width);
    });
  }
  void before_saving() override {
    converged_ = result_.converged ? 1 : 0;
    iterations_.clear();
    for (const auto& [thermalising, measured, histogram] : result_.iterations) {
      auto& row = iterations_.emplace_back(histogram);
      row.insert(row.begin(), {thermalising, measured});
    }
  }
  void after_loading(const Arrays& /*state*/) override {
    walkers_->restore();
    result_.converged = converged_ != 0;
    result_.iterations.clear();
    for (const auto& row : iterations_)
      result_.iterations.push_back({row[0], row[1], {row.begin() + 2, row.end()}});
  }

  const Setup& setup_;
  std::unique_ptr<muca::Walkers> walkers_;
  muca::Course course_;
  muca::Result& result_ = course_.result;
  // Parts of the result, in the form in which they are saved.
  std::int64_t converged_ = 0;
  Table iterations_;
};

}  // namespace

std::unique_ptr<Runner> make_sampler(const Setup& setup, const Bindings& bindings,
                                     std::unique_ptr<muca::Walkers> walkers) {
  return std::make_unique<Sampler>(setup, bindings, std::move(walkers));
}

}  // namespace reprise::harness::muca_adapter
