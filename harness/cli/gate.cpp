#include "harness/cli/gate.hpp"

#include <fmt/format.h>

#include "harness/cli/outputs.hpp"
#include "harness/core/support/json_output.hpp"
#include "harness/runner/render/exports.hpp"
#include "harness/runner/render/sections.hpp"

namespace reprise::harness {

int gate_command(const GateRequest& request) {
  Outputs outputs(request.comparing.output, {"junit", "json"});
  Contest contest(request);
  const Repository& repository = contest.repository();
  const GitCommit base = repository.find(request.revisions[0]);
  const GitCommit tip = repository.find(request.revisions[1]);
  const bool is_head = tip.hash == repository.find("HEAD").hash;
  if (request.with_uncommitted && !is_head)
    throw InputError("--uncommitted adds changes to HEAD, but the new side is another commit");
  const bool leaves_changes_out =
      is_head && !request.with_uncommitted && repository.has_uncommitted_changes();
  if (leaves_changes_out && base.hash == tip.hash) {
    throw InputError(
        "both sides are the same commit, without your uncommitted changes: add --uncommitted");
  }

  contest.prepare(Age::old_side, base);
  contest.prepare(Age::new_side, tip);
  Comparison comparison = contest.decide(request.comparing.scope, Until::all_is_decided, "");
  if (leaves_changes_out)
    comparison.warnings.emplace_back("your uncommitted changes were left out: see --uncommitted");
  if (base.hash == tip.hash && !request.with_uncommitted)
    comparison.warnings.emplace_back("both sides are the same commit");
  if ((request.build + request.run).find((repository.top() / "").string()) != std::string::npos) {
    comparison.warnings.emplace_back(
        "a command names a path in your own tree, which is the same for both sides: if that is "
        "code, make the path relative");
  }

  render::Section section = render::comparison_section(comparison);
  section.blocks.insert(
      section.blocks.begin() + 1,
      render::Paragraph{fmt::format("Old is {}. New is {}{}.", base.label(), tip.label(),
                                    request.with_uncommitted ? ", with uncommitted changes" : "")});
  const auto json_text = [&] {
    Json json = Json::parse(render::to_json_text(comparison));
    json["commits"] = {
        {"old", base.hash}, {"new", tip.hash}, {"uncommitted", request.with_uncommitted}};
    return file_text(json);
  };
  outputs.also_print("text");
  outputs.deliver({"reprise gate", {section}},
                  {{"junit", [&] { return render::to_junit(comparison); }}, {"json", json_text}});
  return static_cast<int>(comparison.exit_status());
}

}  // namespace reprise::harness
