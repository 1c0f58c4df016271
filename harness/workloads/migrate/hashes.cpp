#include <fmt/format.h>

#include <cstring>

#include "harness/core/arrays/merkle.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/files.hpp"
#include "harness/core/support/host.hpp"
#include "harness/workloads/migrate/modes.hpp"
#include "reference/migrate/sha256.hpp"
#include "reference/support/splitmix.hpp"
#ifdef REPRISE_CUDA
#include "gpu/migrate/hashing.hpp"
#endif

namespace reprise::harness::migrate_adapter {
namespace {

using migrate::Messages;
using migrate::Prefix;

class Hashes : public Problem {
 public:
  Hashes(Parameters& parameters, std::uint64_t seed)
      : is_tree_(parameters.text("mode") == "merkle"),
        leaf_(parameters.integer("leaf")),
        seed_(seed) {
    if (parameters.has("input")) {
      parameters.require_exclusive("input", {"bytes"});
      input_ = parameters.text("input");
      open_input(input_);
      parameters.resolve("bytes", static_cast<std::int64_t>(std::filesystem::file_size(input_)));
    }
    bytes_ = parameters.integer("bytes");
    // No bytes are a tree with no leaf, but one empty message.
    count_ = std::max<std::int64_t>((bytes_ + leaf_ - 1) / leaf_, is_tree_ ? 0 : 1);
  }

  Specs input_specs() const override { return {{"data", {DType::u8, {bytes_}}}}; }
  Division division() const override {
    return count_ == 0 ? Division()
                       : Division{Division::Kind::units, count_, is_tree_ ? "leaves" : "messages"};
  }

  Arrays make_inputs() override {
    const Array data(input_specs().at("data"));
    if (!input_.empty() && !open_input(input_).read(data.data(), bytes_))
      throw InputError(input_.string() + " shrank while it was read");
    constexpr std::int64_t part = 1 << 20;
    parallel_for(input_.empty() ? (bytes_ + part - 1) / part : 0, [&](std::int64_t index) {
      for (std::int64_t at = index * part; at < std::min(bytes_, (index + 1) * part); at += 8) {
        const std::uint64_t bits = SplitMix(seed_).bits(at / 8);
        std::memcpy(data.data() + at, &bits, std::min<std::int64_t>(8, bytes_ - at));
      }
    });
    return {{"data", data}};
  }

  Plan plan(const Implementation& implementation) const override {
    const auto bytes = static_cast<double>(bytes_);
    const double blocks = bytes / 64 + static_cast<double>(is_tree_ ? 2 * count_ : 0);
    Plan plan{
        .outputs = {{"digests", {DType::u8, {count_, sizeof(Digest)}}}},
        .work = {std::max(bytes, 1.0),
                 "bytes/s",
                 {{resource::read, bytes}, {resource::integer, blocks * operations_per_block}}},
        .repeatable = true,
        .set_up = std::bind_front(
            implementation.processor == Processor::cpu ? &Hashes::on_cpu : &Hashes::on_gpu, this,
            implementation.name),
        .can_finish = true};
    if (is_tree_) plan.outputs["root"] = {DType::u8, {sizeof(Digest)}};
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    const Units done = count_ == 0 ? Units(0) : units_done(evidence, count_);
    const std::vector<Digest> known = by_openssl(evidence.inputs.at("data").bytes());
    const Array digests({DType::u8, {count_, sizeof(Digest)}});
    std::ranges::copy(known, reinterpret_cast<Digest*>(digests.data()));
    Verdict verdict{
        {check_exact("digests by OpenSSL", Against::oracle,
                     rows_of(evidence.outputs.at("digests"), done), rows_of(digests, done))}};
    if (evidence.expected != nullptr && count_ > 0)
      verdict.checks.push_back(check_rows("digests", evidence));
    if (is_tree_ && done.size() == count_) {
      const Digest root = merkle_root(known);
      verdict.checks.push_back(
          check_exact("root", Against::oracle, evidence.outputs.at("root"),
                      Array::of<std::uint8_t>({sizeof root}, {root.begin(), root.end()})));
    }
    verdict.observables["hashes"] = {static_cast<double>(count_)};
    return verdict;
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    const Array& array = outputs.at(is_tree_ ? "root" : "digests");
    std::string text;
    for (const Digest& digest : std::span(reinterpret_cast<const Digest*>(array.data()),
                                          array.spec().count() / sizeof(Digest)))
      text += to_hex(digest) + "\n";
    return {{is_tree_ ? "root.txt" : "digests.txt", text}};
  }

 private:
  Prefix prefix() const { return is_tree_ ? Prefix::leaf : Prefix::none; }
  Messages messages_in(const Bindings& bindings) const {
    return {data_of<std::uint8_t>(bindings.inputs, "data"), bytes_, leaf_, count_};
  }

  Digest by_openssl(std::string_view data, std::int64_t index) const {
    return (is_tree_ ? leaf_digest : digest_of)(data.substr(index * leaf_, leaf_));
  }

  std::vector<Digest> by_openssl(std::string_view data) const {
    if (is_tree_) return leaf_digests(data, leaf_);
    std::vector<Digest> digests(count_);
    for (std::int64_t i = 0; i < count_; ++i) digests[i] = by_openssl(data, i);
    return digests;
  }

  // A sample leaves the tree out, which makes serial code look a little faster than it is.
  std::unique_ptr<Runner> on_cpu(const std::string& name, const Bindings& bindings) const {
    return make_runner([=, this, library = name == "openssl"] {
      const Messages messages = messages_in(bindings);
      auto* digests = data_of<Digest>(bindings.outputs, "digests");
      for (std::int64_t i = 0; i < std::min(bindings.units.size(), count_); ++i) {
        const std::int64_t unit = bindings.units[i];
        digests[unit] = library ? by_openssl({data_of<char>(bindings.inputs, "data"),
                                              static_cast<std::size_t>(bytes_)},
                                             unit)
                                : reference::sha256(messages, unit, prefix());
      }
      if (is_tree_ && bindings.units.size() >= count_)
        *data_of<Digest>(bindings.outputs, "root") =
            (library ? merkle_root : reference::merkle_root)({digests, digests + count_});
    });
  }

  std::unique_ptr<Runner> on_gpu([[maybe_unused]] const std::string& name,
                                 [[maybe_unused]] const Bindings& bindings) const {
#ifdef REPRISE_CUDA
    const auto design = name == "plain" ? gpu::HashDesign::plain : gpu::HashDesign::tuned;
    return make_runner(
        [=, this, scratch = bindings.scratch(gpu::merkle_scratch_bytes(count_ + 1))] {
          auto* digests = data_of<Digest>(bindings.outputs, "digests");
          gpu::sha256(messages_in(bindings), prefix(), digests, design, bindings.stream);
          if (is_tree_)
            gpu::merkle_root(digests, count_, data_of<Digest>(bindings.outputs, "root"), scratch,
                             design, bindings.stream);
        });
#else
    return nullptr;
#endif
  }

  bool is_tree_;
  std::int64_t leaf_;
  std::uint64_t seed_;
  Path input_;
  std::int64_t bytes_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Problem> prepare_hashes(Parameters& parameters, std::uint64_t seed) {
  return std::make_unique<Hashes>(parameters, seed);
}

}  // namespace reprise::harness::migrate_adapter
