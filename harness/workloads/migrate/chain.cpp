#include <fmt/format.h>

#include "harness/core/arrays/merkle.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/workloads/migrate/modes.hpp"
#include "reference/migrate/sha256.hpp"
#include "reference/support/splitmix.hpp"
#ifdef REPRISE_CUDA
#include "gpu/migrate/hashing.hpp"
#endif

namespace reprise::harness::migrate_adapter {
namespace {

using migrate::Header;

bool is_linked_by_openssl(const Header* headers, std::int64_t height) {
  return headers[height].height == static_cast<std::uint64_t>(height) &&
         headers[height].previous ==
             (height == 0 ? Digest() : digest_of(bytes_in(headers[height - 1])));
}

class Chain : public Problem {
 public:
  Chain(const Parameters& parameters, std::uint64_t seed)
      : blocks_(parameters.integer("blocks")),
        damaged_(parameters.has("damaged") ? parameters.integer("damaged") : -1),
        seed_(seed) {
    if (damaged_ >= blocks_)
      throw InputError(
          fmt::format("damaged is {}, and the last block is {}", damaged_, blocks_ - 1));
  }

  Specs input_specs() const override {
    return {{"headers", {DType::u8, {blocks_, sizeof(Header)}}}};
  }
  Division division() const override { return {Division::Kind::units, blocks_, "blocks"}; }

  Arrays make_inputs() override {
    const Array array(input_specs().at("headers"));
    auto* headers = reinterpret_cast<Header*>(array.data());
    const SplitMix random(seed_);
    for (std::int64_t i = 0; i < blocks_; ++i) {
      const std::array root{random.bits(4 * i), random.bits(4 * i + 1), random.bits(4 * i + 2),
                            random.bits(4 * i + 3)};
      headers[i] = {.height = static_cast<std::uint64_t>(i),
                    .microseconds = i,
                    .records = 1,
                    .previous = i == 0 ? Digest() : digest_of(bytes_in(headers[i - 1])),
                    .root = std::bit_cast<Digest>(root)};
    }
    if (damaged_ >= 0) headers[damaged_].previous[seed_ % sizeof(Digest)] ^= 1;
    return {{"headers", array}};
  }

  Plan plan(const Implementation& implementation) const override {
    const auto blocks = static_cast<double>(blocks_);
    return {.outputs = {{"linked", {DType::u8, {blocks_}}}, {"first_bad", {DType::i64, {}}}},
            .work = {blocks,
                     "blocks/s",
                     {{resource::read, blocks * sizeof(Header)},
                      {resource::integer, 2 * blocks * operations_per_block}}},
            .repeatable = true,
            .set_up = std::bind_front(&Chain::set_up, this, implementation),
            .can_finish = true};
  }

  // A damaged header breaks its own link, and the next one's.
  Verdict judge(const Evidence& evidence) const override {
    const Units done = units_done(evidence, blocks_);
    std::vector<std::uint8_t> linked(blocks_, 1);
    if (damaged_ >= 0)
      std::fill(linked.begin() + damaged_, linked.begin() + std::min(damaged_ + 2, blocks_), 0);
    Verdict verdict{{check_exact("the links that were broken", Against::oracle,
                                 rows_of(evidence.outputs.at("linked"), done),
                                 rows_of(Array::of({blocks_}, linked), done))}};
    if (evidence.expected != nullptr) verdict.checks.push_back(check_rows("linked", evidence));
    if (done.size() < blocks_) return verdict;
    const Array& first_bad = evidence.outputs.at("first_bad");
    verdict.checks.push_back(check_exact("first_bad", Against::oracle, first_bad,
                                         Array::of<std::int64_t>({}, {damaged_})));
    verdict.observables["first_bad"] = {first_bad.at(0).real()};
    return verdict;
  }

 private:
  std::unique_ptr<Runner> set_up(const Implementation& implementation,
                                 const Bindings& bindings) const {
    const auto* headers = data_of<Header>(bindings.inputs, "headers");
    auto* linked = data_of<std::uint8_t>(bindings.outputs, "linked");
    auto* first_bad = data_of<std::int64_t>(bindings.outputs, "first_bad");
#ifdef REPRISE_CUDA
    if (implementation.processor == Processor::gpu) {
      const auto design =
          implementation.name == "plain" ? gpu::HashDesign::plain : gpu::HashDesign::tuned;
      return make_runner([=, this] {
        gpu::verify_chain(headers, blocks_, linked, first_bad, design, bindings.stream);
      });
    }
#endif
    return make_runner([=, is_linked = implementation.name == "openssl" ? is_linked_by_openssl
                                                                        : reference::is_linked] {
      *first_bad = -1;
      for (std::int64_t i = 0; i < bindings.units.size(); ++i) {
        const std::int64_t height = bindings.units[i];
        linked[height] = is_linked(headers, height) ? 1 : 0;
        if (linked[height] == 0 && *first_bad < 0) *first_bad = height;
      }
    });
  }

  std::int64_t blocks_;
  std::int64_t damaged_;
  std::uint64_t seed_;
};

}  // namespace

std::unique_ptr<Problem> prepare_chain(Parameters& parameters, std::uint64_t seed) {
  return std::make_unique<Chain>(parameters, seed);
}

}  // namespace reprise::harness::migrate_adapter
