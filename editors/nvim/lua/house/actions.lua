-- Which question or session a command means, and running the action that the server offers for it.

local notices = require("house.notices")
local server = require("house.server")
local state = require("house.state")
local verbs = require("house.verbs")

local M = {}

---The first action of these names that the server offers.
---@param subject { actions: table[] }
---@param names string[]
---@return table? action
function M.find(subject, names)
  return vim.iter(subject.actions):find(function(action)
    return vim.list_contains(names, action.name)
  end)
end

---@param action table
---@param more? table fields to add to its argument
function M.run(action, more)
  if not action.confirm or vim.fn.confirm(action.confirm, "&Yes\n&No", 2) == 1 then
    server.execute(action.command, vim.tbl_extend("force", action.arguments[1], more or {}))
  end
end

---@generic T
---@param items T[]
---@param prompt string
---@param label fun(item: T): string
---@param chosen fun(item: T) not called if the person cancels
function M.select(items, prompt, label, chosen)
  vim.ui.select(items, { prompt = prompt, format_item = label, kind = "house" }, function(item)
    if item then
      chosen(item)
    end
  end)
end

---Let the person pick one of these actions.
---@param offered table[]
---@param prompt string
function M.offer(offered, prompt)
  M.select(offered, prompt, function(action)
    return action.title
  end, M.run)
end

---Every question and session, the latest answer and what the latest notice offers.
---@param names? string[] only what offers one of these
---@return table[]
function M.subjects(names)
  local lists = { state.view.questions, { state.done }, state.status.sessions, { state.offer } }
  return vim.tbl_filter(function(subject)
    return not names or M.find(subject, names) ~= nil
  end, vim.iter(lists):flatten():totable())
end

---@return string
function M.label(subject)
  local words = subject.message or ("%s  (%s)"):format(subject.label, subject.text or subject.detail)
  return vim.trim(("%s  %s  %s"):format(subject.id or "", words, subject.cut or ""))
end

---The subcommands that apply to a subject, as ":House approve · deny".
function M.hint(subject, file, hunk)
  local names = {}
  for _, verb in ipairs(verbs) do
    if verb.name ~= "log" and M.find(subject, { verb.actions[1] }) then
      table.insert(names, verb.name)
    end
  end
  if hunk and #hunk.actions > 0 then
    table.insert(names, math.min(2, #names + 1), "hunk")
  end
  vim.list_extend(names, file and file.editable and { "edit" } or {})
  vim.list_extend(names, file and M.find(file, { "keepFile" }) and { "keep file" } or {})
  vim.list_extend(names, file and M.find(file, { "revertFile" }) and { "revert file" } or {})
  return #names > 0 and ":House " .. table.concat(names, " · ") or ""
end

---@param uri? string
local function is_current(uri)
  return state.buffer(uri) == vim.api.nvim_get_current_buf()
end

---The subject's file that the current buffer shows.
---@return table?
function M.file_here(subject)
  return vim.iter(subject.files or {}):find(function(file)
    return is_current(file.uri) or is_current(file.beforeUri) or is_current(file.afterUri)
  end)
end

---The lines of the current buffer that a hunk covers, from 1. The buffer may be the file, or one side of its diff.
---@return integer? first
---@return integer? last
local function lines_of(file, hunk)
  local start, count
  if is_current(file.beforeUri) then
    start, count = hunk.oldStart, #hunk.removed
  elseif is_current(file.afterUri) then
    start, count = hunk.newStart, #hunk.added
  elseif is_current(file.uri) then
    return hunk.range.start.line + 1, hunk.range["end"].line + 1
  else
    return
  end
  return count > 0 and start + 1 or start, start + count
end

---How far a hunk on the lines `top` to `bottom` is from the lines `first` to `last`, in the current window.
function M.measure(hunk, top, bottom, first, last)
  local on_screen = top <= vim.fn.line("w$") + 1 and bottom >= vim.fn.line("w0") - 1
  return { hunk = hunk, distance = math.max(0, top - last, first - bottom), on_screen = on_screen }
end

---A subject's hunks in the current buffer, each with how far it is from the given lines.
---@return { hunk: table, distance: integer, on_screen: boolean }[]
function M.hunks_here(subject, first, last)
  local found = {}
  for _, file in ipairs(subject.files or {}) do
    for _, hunk in ipairs(file.hunks) do
      local top, bottom = lines_of(file, hunk)
      table.insert(found, top and bottom and M.measure(hunk, top, bottom, first, last))
    end
  end
  table.sort(found, function(one, other)
    return one.distance < other.distance
  end)
  return found
end

---How far a subject is from the cursor, if it is in the current buffer at all.
---@param seen? boolean whether it must be on the screen too
---@return number?
function M.distance(subject, seen)
  local nearest = M.hunks_here(subject, vim.fn.line("."), vim.fn.line("."))[1]
  if nearest then
    return (nearest.on_screen or not seen) and nearest.distance or nil
  elseif is_current(subject.uri) and subject.range then
    return 0
  end
  return (is_current(subject.uri) or M.file_here(subject)) and math.huge or nil
end

---Those of the subjects that are nearest to the cursor.
---@param subjects table[]
---@param seen? boolean
---@return table[] nearest
---@return number distance
function M.here(subjects, seen)
  local nearest, least = {}, math.huge
  for _, subject in ipairs(subjects) do
    local far = M.distance(subject, seen)
    if far and far <= least then
      nearest, least = far == least and nearest or {}, far
      table.insert(nearest, subject)
    end
  end
  return nearest, least
end

---The change that the current window's diff shows. A question is as the server last sent it.
---@return table?
function M.in_diff()
  local change = vim.w.house_diff
  return change and state.question(change.id) or change
end

---Call `chosen` with the subject under the cursor. Otherwise the person picks, so that nothing is changed unseen.
---@param verb { name: string, actions: string[], harmless: boolean?, none: string, otherwise: function? }
---@param chosen fun(subject: table)
function M.choose(verb, chosen)
  local subjects = M.subjects(verb.actions)
  local here, change = M.here(subjects, not verb.harmless), M.in_diff()
  if change then
    here = M.find(change, verb.actions) and { change } or {}
    subjects = verb.harmless and subjects or here
  end
  if #here == 0 and verb.harmless then
    here = vim.tbl_filter(function(subject)
      return subject.kind or subject.attention or subject.live
    end, subjects)
    here = #here == 1 and here or {}
  end
  if #here == 0 and verb.otherwise then
    verb.otherwise()
  elseif #subjects + #here == 0 then
    notices.reply(verb.none)
  elseif #here == 1 or (#subjects == 1 and verb.harmless) then
    chosen(here[1] or subjects[1])
  else
    M.select(#here > 0 and here or subjects, (":House %s, on which?"):format(verb.name), M.label, chosen)
  end
end

return M
