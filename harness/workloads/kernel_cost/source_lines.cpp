#include <sstream>

#include "harness/core/support/json.hpp"
#include "harness/core/support/text.hpp"
#include "harness/workloads/kernel_cost/source.hpp"

namespace reprise::harness {
namespace {

using namespace kernel_cost;

template <class Enum, std::size_t Count>
Enum named(const std::array<const char*, Count>& names, const Json& name) {
  return static_cast<Enum>(std::ranges::find(names, name.get<std::string>()) - names.begin());
}

Json json_of(const Body& body) {
  Json list = Json::array();
  for (const Statement& s : body) {
    Json operands = Json::array();
    for (const Operand& operand : s.operands)
      operands.push_back(operand.is_constant() ? Json::array({operand.bits}) : Json(operand.reg));
    list.push_back({op_names[static_cast<int>(s.op)], type_names[static_cast<int>(s.type)],
                    type_names[static_cast<int>(s.from)], s.result, operands, s.number, s.name,
                    s.site, json_of(s.body), json_of(s.otherwise)});
  }
  return list;
}

Body body_of(const Json& list) {
  Body body;
  for (const Json& s : list) {
    std::vector<Operand> operands;
    for (const Json& operand : s[4])
      operands.push_back(operand.is_array() ? Operand{-1, operand[0]} : Operand{operand});
    body.push_back({named<Op>(op_names, s[0]), named<Type>(type_names, s[1]),
                    named<Type>(type_names, s[2]), s[3], operands, s[5], s[6], s[7], body_of(s[8]),
                    body_of(s[9])});
  }
  return body;
}

Json json_of(const LoweredKernel& lowered) {
  const Kernel& kernel = lowered.kernel;
  Json json{{"name", kernel.name}, {"refusal", lowered.refusal}, {"registers", kernel.registers}};
  for (const Site& site : kernel.sites) json["sites"].push_back({site.file, site.line});
  for (const Argument& a : kernel.arguments)
    json["arguments"].push_back({a.name, a.type, a.element_bytes, a.element});
  for (const Variable& v : kernel.variables)
    json["variables"].push_back({v.name, v.space, v.bytes, v.alignment});
  json["body"] = json_of(kernel.body);
  return json;
}

LoweredKernel kernel_of(Json& json) {
  Kernel kernel{
      .name = json["name"], .registers = json["registers"], .body = body_of(json["body"])};
  for (const Json& site : json["sites"]) kernel.sites.push_back({site[0], site[1]});
  for (const Json& a : json["arguments"]) kernel.arguments.push_back({a[0], a[1], a[2], a[3]});
  for (const Json& v : json["variables"]) kernel.variables.push_back({v[0], v[1], v[2], v[3]});
  return {kernel, json["refusal"]};
}

}  // namespace

std::string to_lines(const LoweredSource& source) {
  std::string lines;
  for (const std::string& error : source.errors) lines += to_text(error) + "\n";
  for (const LoweredKernel& kernel : source.kernels) lines += to_text(json_of(kernel)) + "\n";
  if (!source.files.empty()) lines += to_text(source.files) + "\n";
  return lines;
}

LoweredSource from_lines(const std::string& lines) {
  LoweredSource source;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    Json json = Json::parse(line);
    if (json.is_string()) {
      source.errors.push_back(json);
    } else if (json.is_array()) {
      source.files = json;
    } else {
      source.kernels.push_back(kernel_of(json));
    }
  }
  return source;
}

}  // namespace reprise::harness
