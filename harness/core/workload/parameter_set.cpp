#include "harness/core/workload/parameter_set.hpp"

#include <stdexcept>

namespace reprise::harness {

Parameter ParameterSet::choice_of(const char* name, std::vector<std::string> words,
                                  const ParameterNotes& notes) {
  return {.name = name,
          .type = ParameterType::choice,
          .default_value = notes.usual != nullptr ? notes.usual : words.front(),
          .choices = std::move(words)};
}

void ParameterSet::add(void* member, Parameter parameter, std::string help,
                       const ParameterNotes& notes, Slot slot, void* value) {
  if (request_.declared != nullptr) {
    if (std::ranges::count(*request_.declared, parameter.name, &Parameter::name) > 0)
      throw std::logic_error("the workload declares the parameter '" + parameter.name + "' twice");
    parameter.help = std::move(help);
    parameter.unit = notes.unit;
    parameter.common_name = notes.also;
    parameter.may_be_file = notes.may_be_file;
    parameter.is_list = notes.is_list;
    request_.declared->push_back(std::move(parameter));
  } else if (parameter.name != any_name) {
    slot.from_value(value, by_name().values().at(slot.name));
    slots_.emplace(static_cast<char*>(member) - reinterpret_cast<char*>(this), std::move(slot));
  }
}

const ParameterSet::Slot& ParameterSet::slot_of(const void* member) const {
  const auto found =
      slots_.find(static_cast<const char*>(member) - reinterpret_cast<const char*>(this));
  if (found == slots_.end()) throw std::logic_error("that is no parameter of this set");
  return found->second;
}

void ParameterSet::reread() {
  for (const auto& [distance, slot] : slots_)
    slot.from_value(reinterpret_cast<char*>(this) + distance, by_name().values().at(slot.name));
}

}  // namespace reprise::harness
