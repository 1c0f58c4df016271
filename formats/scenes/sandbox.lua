-- Runs a scene among a few safe names, and hands its declarations to lua.cpp as text.
local source, seed, sections, animated, example, open_section, set, find_variable, say = ...
local most_declarations, longest_text = 1000, 4096

local function refuse(message, ...) error(message:format(...), 0) end

local function as_text(key, value)
  local kind = type(value)
  if kind == "number" then
    -- The shorter form, where it is exact, reads better in a message.
    local short = ("%.15g"):format(value)
    return tonumber(short) == value and short or ("%.17g"):format(value)
  elseif kind == "boolean" or (kind == "string" and #value <= longest_text) then
    return tostring(value)
  elseif kind == "table" and #value == 3 and type(value[1]) == "number"
      and type(value[2]) == "number" and type(value[3]) == "number" then
    return as_text(key, value[1]) .. "," .. as_text(key, value[2]) .. "," .. as_text(key, value[3])
  end
  refuse("%s must be a number, a short string, true, false or a list of three numbers", key)
end

local function declare(section, fields)
  if type(fields) == "string" then fields = { name = fields } end
  if type(fields) ~= "table" then refuse("%s needs a table, as in %s { ... }", section, section) end
  local keys = {}
  for key in pairs(fields) do
    if type(key) ~= "string" or #key > 64 or #keys > 64 then
      refuse("each field of %s must be written as name = value", section)
    end
    keys[#keys + 1] = key
  end
  table.sort(keys)
  open_section(section)
  for _, key in ipairs(keys) do set(key, as_text(key, fields[key])) end
end

local declarations, is_loading, animation = 0, true, nil
local function count(what)
  if not is_loading then refuse("the %s's function cannot call %s", animated, what) end
  declarations = declarations + 1
  if declarations > most_declarations then
    refuse("a scene may make %d declarations", most_declarations)
  end
end

-- Left out: pcall, which could outlive a limit, and what can run long inside one call.
for _, name in ipairs { "dump", "find", "gmatch", "gsub", "match", "pack", "rep", "unpack" } do
  string[name] = nil
end
math.randomseed(seed)
local names = {
  assert = assert, error = error, ipairs = ipairs, next = next, pairs = pairs, select = select,
  tonumber = tonumber, tostring = tostring, type = type, math = math, string = string,
  table = {
    concat = table.concat, insert = table.insert, remove = table.remove, sort = table.sort,
    unpack = table.unpack,
  },
}

function names.print(...)
  local words = table.pack(...)
  for i = 1, words.n do words[i] = tostring(words[i]) end
  say(table.concat(words, " "):sub(1, longest_text))
end

function names.variable(name, default, min, max)
  count("variable")
  if type(name) ~= "string" or #name > 64 or not (math.type(default) and math.type(min)
      and math.type(max) and min < max and max - min < math.huge) then
    refuse('write variable("name", default, min, max), with min below max')
  end
  local value = find_variable(name, default, min, max)
  if not (value >= min and value <= max) then
    refuse("variable %s must be from %g to %g, not %g", name, min, max, value)
  end
  return math.tointeger(value) or value
end

local reserved = { variable = true }
for call, section in pairs(sections) do
  reserved[call] = true
  names[call] = function(fields)
    count(section)
    if section == animated and type(fields) == "function" then
      animation = fields
    else
      declare(section, fields)
    end
  end
end

local globals = setmetatable({}, {
  __index = function(_, name)
    return names[name] or refuse("'%s' is not defined in a scene", name)
  end,
  __newindex = function(own, name, value)
    if reserved[name] then refuse("%s is a call: write %s { ... } with no '='", name, name) end
    rawset(own, name, value)
  end,
})

local scene, fault = load(source, "=scene", "t", globals)
if not scene then error(fault, 0) end
if scene() ~= nil or declarations == 0 then
  refuse("a scene returns nothing, and declares what it holds by calls such as %s", example)
end
is_loading = false

return animation and function(time)
  local fields = animation(time)
  if type(fields) ~= "table" then refuse("the %s's function must return a table", animated) end
  declare(animated, fields)
end
