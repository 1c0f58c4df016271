#include "harness/runner/ports/command_words.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <ranges>
#include <regex>
#include <sstream>

#include "harness/core/support/errors.hpp"
#include "harness/runner/ports/function.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t longest_command = 8192;

constexpr auto reads_from = "\x1c";
constexpr auto writes_to = "\x1d";

// Each plain < and > outside quotes becomes a word that wordexp() lets through.
std::string with_marked_redirections(const std::string& command) {
  static const std::regex token(R"('[^']*'|"(?:\\.|[^"\\])*"|\\.|\s([<>])(?![<>&(|]))");
  if (command.size() > longest_command) return command;  // The search would overflow the stack.
  std::string text;
  auto rest = command.begin();
  for (std::sregex_iterator found(rest, command.end(), token), end; found != end; ++found) {
    if (!(*found)[1].matched) continue;
    text.append(rest, (*found)[0].first);
    text += fmt::format(" {} ", (*found)[1] == "<" ? reads_from : writes_to);
    rest = (*found)[0].second;
  }
  return text.append(rest, command.end());
}

// Removes the mark and the file after it, and returns that.
std::string take_redirection(std::vector<std::string>& words, const char* mark) {
  const auto found = std::ranges::find(words, mark);
  if (found == words.end()) return "";
  if (found + 1 == words.end() || std::ranges::count(words, mark) > 1)
    throw InputError("a command may have one < and one >, each before a file");
  std::string file = found[1];
  words.erase(found, found + 2);
  return file;
}

// They are filled in once the words are split, so that a value with a space stays one word.
std::vector<std::string> words_of(const std::string& command, const Path& directory,
                                  const Placeholders& placeholders) {
  if (std::error_code unreadable; std::filesystem::is_regular_file(directory / command, unreadable))
    return {std::filesystem::absolute(directory / command)};
  const auto marked = [](const std::string& name) { return "\x1e" + name + "\x1f"; };
  std::string text = with_marked_redirections(command);
  std::vector<std::string> known;
  for (const auto& [name, value] : placeholders) {
    boost::replace_all(text, known.emplace_back("{" + name + "}"), marked(name));
    boost::replace_all(text, "$" + marked(name), "$" + known.back());
  }
  wordexp_t found{};
  if (wordexp(text.c_str(), &found, WRDE_NOCMD) != 0) {
    throw InputError(fmt::format(
        "cannot start '{}': {}", command,
        text.find('{') != std::string::npos
            ? fmt::format("a placeholder is the name of a size or a parameter, or {{inputs}}, "
                          "{{outputs}}, {{folder}} or {{seed}}{}",
                          known.size() > 4 ? fmt::format(": {}", fmt::join(known, " ")) : "")
            : "a quote is open, or it needs a shell; put it in a script"));
  }
  const std::unique_ptr<wordexp_t, void (*)(wordexp_t*)> owner(&found, wordfree);
  if (found.we_wordc == 0 || std::strpbrk(found.we_wordv[0], "\x1c\x1d") != nullptr)
    throw InputError("the command is empty");
  std::vector<std::string> words(found.we_wordv, found.we_wordv + found.we_wordc);
  for (std::string& word : words) {
    for (const auto& [name, value] : placeholders) boost::replace_all(word, marked(name), value);
  }
  return words;
}

// Whatever looks like one, standing for itself.
Placeholders placeholders_in(const std::string& command) {
  Placeholders found;
  for (std::size_t open = command.find('{'); open != std::string::npos;
       open = command.find('{', open + 1)) {
    const std::string name = command.substr(open + 1, command.find('}', open) - open - 1);
    if (boost::all(name, boost::is_alnum() || boost::is_any_of("_")))
      found[name] = "{" + name + "}";
  }
  return found;
}

Path on_path(const std::string& name, const std::string& folders, const Path& directory) {
  std::istringstream list(folders);
  for (std::string folder; std::getline(list, folder, ':');) {
    Path file = directory / folder / name;
    if (access(file.c_str(), X_OK) == 0) return file;
  }
  return {};
}

}  // namespace

Path on_search_path(const std::string& name) {
  const char* folders = std::getenv("PATH");
  return on_path(name, folders == nullptr ? "" : folders, "");
}

Command::Command(std::vector<std::string> all) : words(std::move(all)) {
  const auto program = std::ranges::find_if_not(words, [](const std::string& word) {
    const std::size_t end = word.find('=');
    return end != std::string::npos && end > 0 && !boost::is_digit()(word[0]) &&
           boost::all(word.substr(0, end), boost::is_alnum() || boost::is_any_of("_"));
  });
  if (program == words.end()) throw InputError("the command is empty");
  variables.assign(words.begin(), program);
  words.erase(words.begin(), program);
}

std::optional<std::string> Command::own_search_path() const {
  constexpr std::string_view start = "PATH=";
  for (const std::string& variable : variables | std::views::reverse) {
    if (variable.starts_with(start)) return variable.substr(start.size());
  }
  return std::nullopt;
}

Path Command::file(const Path& directory) const {
  if (words[0].find('/') != std::string::npos) return directory / words[0];
  const std::optional<std::string> folders = own_search_path();
  return folders ? on_path(words[0], *folders, directory) : on_search_path(words[0]);
}

Command command_of(const Port& port, const Placeholders& placeholders) {
  std::vector<std::string> words = words_of(port.program, port.directory, placeholders);
  const bool has_placeholders =
      words != words_of(port.program, port.directory, placeholders_in(port.program));
  const std::string output = take_redirection(words, writes_to);
  const std::string input = take_redirection(words, reads_from);
  Command command(std::move(words));
  command.input = input;
  command.output = output;
  command.has_placeholders = has_placeholders;
  return command;
}

std::vector<std::string> Port::files() const {
  if (is_library()) return {Path(directory) / program};
  if (is_function()) {
    const Path file = file_and_name(*this).first;
    if (std::error_code absent; std::filesystem::is_regular_file(file, absent)) return {file};
    if (function) return {};
    throw InputError(fmt::format("there is no file '{}'", file.string()));
  }
  const Command command = command_of(*this, placeholders_in(program));
  std::vector<std::string> words = command.variables;
  words.insert(words.end(), command.words.begin() + 1, command.words.end());
  words.push_back(command.input);
  std::vector<std::string> found;
  const auto add_if_file = [&](const Path& path) {
    if (std::error_code absent; std::filesystem::is_regular_file(path, absent))
      found.push_back(path.lexically_normal());
  };
  add_if_file(command.file(directory));
  for (const std::string& word : words) {
    add_if_file(Path(directory) / word);
    // As in --settings=FILE, or sh -c 'python3 FILE $0'.
    std::vector<std::string> parts;
    boost::split(parts, word, boost::is_any_of("= ;<"));
    for (const std::string& part : parts) {
      if (part != word) add_if_file(Path(directory) / part);
    }
  }
  return found;
}

}  // namespace reprise::harness
