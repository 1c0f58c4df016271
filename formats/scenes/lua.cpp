// Lua reports an error by longjmp. So the checks are in sandbox.lua, and only `watch`, which owns
// nothing, raises one from here.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lua.hpp>

#include <algorithm>
#include <cstdlib>

#include "formats/scenes/sandbox_files.hpp"
#include "formats/scenes/script.hpp"
#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness::scenes {
namespace {

constexpr int max_file_bytes = 1 << 20;
constexpr int max_megabytes = 32;
constexpr int max_instructions = 20'000'000;
constexpr int instructions_per_watch = 100;
// One instruction can copy or compare megabytes.
constexpr int max_seconds = 10;
constexpr int max_printed_lines = 100;
constexpr std::string_view chunk_name = "scene";

class LuaScript : public Script {
 public:
  LuaScript(const Path& path, const Vocabulary& vocabulary, std::map<std::string, double> values,
            std::uint64_t seed)
      : path_(path), values_(std::move(values)), lua_(lua_newstate(allocate, this), lua_close) {
    if (!lua_) throw std::bad_alloc();
    lua_State* lua = lua_.get();
    const std::string source = read_text(path, max_file_bytes);
    for (const auto& [name, open] : {luaL_Reg{LUA_GNAME, luaopen_base},
                                     {LUA_MATHLIBNAME, luaopen_math},
                                     {LUA_STRLIBNAME, luaopen_string},
                                     {LUA_TABLIBNAME, luaopen_table}}) {
      luaL_requiref(lua, name, open, 1);
      lua_pop(lua, 1);
    }
    const std::string& sandbox = sandbox_files().at("sandbox.lua");
    clock_ = {};
    check(luaL_loadbuffer(lua, sandbox.data(), sandbox.size(), "=sandbox"));
    lua_pushlstring(lua, source.data(), source.size());
    lua_pushinteger(lua, static_cast<lua_Integer>(seed));
    lua_newtable(lua);
    for (const auto& [call, section] : vocabulary.sections) {
      lua_pushstring(lua, section.c_str());
      lua_setfield(lua, -2, call.c_str());
    }
    lua_pushstring(lua, vocabulary.animated.c_str());
    lua_pushstring(lua, vocabulary.example.c_str());
    for (const lua_CFunction function : {open_section, set, find_variable, say})
      lua_pushcfunction(lua, function);
    lua_sethook(lua, watch, LUA_MASKCALL | LUA_MASKLINE | LUA_MASKCOUNT, instructions_per_watch);
    check(lua_pcall(lua, 9, 1, 0));  // The function of time, or nil, stays on the stack.
  }

  std::optional<Declaration> animated_at(double time) override {
    lua_State* lua = lua_.get();
    if (!lua_isfunction(lua, -1)) return std::nullopt;
    clock_ = {};
    lua_pushvalue(lua, -1);
    lua_pushnumber(lua, time);
    check(lua_pcall(lua, 1, 0, 0));
    Declaration moved = std::move(declarations.back());
    declarations.pop_back();
    return moved;
  }

 private:
  static LuaScript& self(lua_State* lua) {
    void* script = nullptr;
    lua_getallocf(lua, &script);
    return *static_cast<LuaScript*>(script);
  }

  static void* allocate(void* script, void* block, std::size_t old_size, std::size_t size) {
    std::size_t& used = static_cast<LuaScript*>(script)->bytes_;
    const std::size_t after = used + size - (block != nullptr ? old_size : 0);
    if (after > std::size_t{max_megabytes} << 20) return nullptr;
    used = after;
    if (size > 0) return std::realloc(block, size);
    std::free(block);
    return nullptr;
  }

  static void watch(lua_State* lua, lua_Debug* event) {
    LuaScript& script = self(lua);
    if (event->event == LUA_HOOKLINE && lua_getinfo(lua, "S", event) != 0 &&
        event->short_src == chunk_name) {
      script.line_ = event->currentline;
    }
    if (event->event == LUA_HOOKCOUNT) script.instructions_ += instructions_per_watch;
    if (script.instructions_ > max_instructions) {
      lua_pushfstring(lua, "the scene runs past its limit of %d instructions", max_instructions);
      lua_error(lua);
    }
    if (script.seconds_ + script.clock_.seconds() > max_seconds) {
      lua_pushfstring(lua, "the scene runs past its limit of %d seconds", max_seconds);
      lua_error(lua);
    }
  }

  static std::string text_at(lua_State* lua, int index) {
    std::size_t size = 0;
    const char* text = lua_tolstring(lua, index, &size);
    return {text, size};
  }

  static int open_section(lua_State* lua) {
    self(lua).declarations.push_back({text_at(lua, 1), self(lua).origin()});
    return 0;
  }

  static int set(lua_State* lua) {
    self(lua).declarations.back().settings.push_back({text_at(lua, 1), printable(text_at(lua, 2))});
    return 0;
  }

  static int find_variable(lua_State* lua) {
    LuaScript& script = self(lua);
    Variable variable{printable(text_at(lua, 1)), lua_tonumber(lua, 2), lua_tonumber(lua, 3),
                      lua_tonumber(lua, 4)};
    if (script.values_.contains(variable.name)) variable.value = script.values_.at(variable.name);
    if (std::ranges::count(script.variables, variable.name, &Variable::name) == 0)
      script.variables.push_back(variable);
    lua_pushnumber(lua, variable.value);
    return 1;
  }

  // Standard output may hold the report.
  static int say(lua_State* lua) {
    if (++self(lua).printed_lines_ <= max_printed_lines)
      fmt::print(stderr, "{}\n", printable(self(lua).origin() + ": " + text_at(lua, 1)));
    return 0;
  }

  std::string origin() const { return fmt::format("{}:{}", path_.string(), line_); }

  void check(int status) {
    seconds_ += clock_.seconds();
    if (status == LUA_OK) return;
    lua_State* lua = lua_.get();
    const std::string message =
        status == LUA_ERRMEM
            ? fmt::format("the scene needs more than its limit of {} MB", max_megabytes)
        : lua_type(lua, -1) == LUA_TSTRING ? printable(text_at(lua, -1).substr(0, 500))
                                           : "the scene raised an error";
    if (message.starts_with(fmt::format("{}:", chunk_name)))
      throw InputError(path_.string() + message.substr(chunk_name.size()));
    throw InputError(origin() + ": " + message);
  }

  Path path_;
  std::map<std::string, double> values_;
  Stopwatch clock_;  // Of the call that is running.
  double seconds_ = 0;
  std::size_t bytes_ = 0;
  int instructions_ = 0;
  int printed_lines_ = 0;
  int line_ = 1;
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_;
};

}  // namespace

std::unique_ptr<Script> run_script(const Path& path, const Vocabulary& vocabulary,
                                   const std::map<std::string, double>& values,
                                   std::uint64_t seed) {
  return std::make_unique<LuaScript>(path, vocabulary, values, seed);
}

}  // namespace reprise::harness::scenes
