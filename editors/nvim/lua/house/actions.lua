-- Which question or session a command means, and running the action that the server offers for it.

local documents = require("house.documents")
local notices = require("house.notices")
local server = require("house.server")
local sight = require("house.sight")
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
---@param named? boolean whether the person chose its target by name, so that it needn't be in view
function M.run(action, more, named)
  local argument = vim.tbl_extend("force", action.arguments[1], more or {})
  if not action.confirm then
    server.execute(action.command, argument, named)
  elseif sight.allows(action.command, argument, named) and vim.fn.confirm(action.confirm, "&Yes\n&No", 2) == 1 then
    server.execute(action.command, argument, true)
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
---@param named? boolean whether the prompt names their target
function M.offer(offered, prompt, named)
  M.select(offered, prompt, function(action)
    return action.title
  end, function(action)
    M.run(action, nil, named)
  end)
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
  vim.list_extend(names, file and file.binary and file.binary.picture and { "picture" } or {})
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
  return count > 0 and start + 1 or start, start + math.max(count, 1)
end

---Whether the current window shows any of these lines, outside a closed fold.
function M.are_lines_in_view(top, bottom)
  local first, last = math.max(top, vim.fn.line("w0")), math.min(bottom, vim.fn.line("w$"))
  return first <= last and vim.fn.foldclosed(first) == -1
end

---How far a hunk on the lines `top` to `bottom` is from the lines `first` to `last`, in the current window.
function M.measure(hunk, top, bottom, first, last)
  return {
    hunk = hunk,
    top = top,
    distance = math.max(0, top - last, first - bottom),
    in_view = M.are_lines_in_view(top, bottom),
  }
end

---A subject's hunks in the current buffer, each with how far it is from the given lines.
---@return { hunk: table, distance: integer, in_view: boolean }[]
function M.hunks_here(subject, first, last)
  local found = {}
  for _, file in ipairs(subject.files or {}) do
    for _, hunk in ipairs(file.hunks) do
      local top, bottom = lines_of(file, hunk)
      table.insert(found, top and bottom and M.measure(hunk, top, bottom, first, last))
    end
  end
  table.sort(found, function(nearer, further)
    return nearer.distance < further.distance
  end)
  return found
end

---How far a subject is from some lines, by default the cursor's, if it is in the current buffer at all.
---@param range? [integer, integer]
---@return number?
function M.distance(subject, range)
  local nearest = M.hunks_here(subject, unpack(range or { vim.fn.line("."), vim.fn.line(".") }))[1]
  if nearest then
    return nearest.distance
  elseif subject.range and (is_current(subject.uri) or M.file_here(subject)) then -- a question with no lines
    return 0
  end
  return (is_current(subject.uri) or M.file_here(subject)) and math.huge or nil
end

---Whether the current window shows what a question would do.
function M.is_in_view(question)
  local file = M.file_here(question)
  if not file then -- it stands under the last line of its session's timeline
    return #question.files == 0 and is_current(question.uri) and vim.fn.line("w$") == vim.fn.line("$")
  elseif #file.hunks == 0 or (vim.w.house_diff and (question.amended or file.cut ~= "")) then
    return true
  elseif file.status == "deleted" and not vim.w.house_diff then -- only the caption above the first line says so
    return M.are_lines_in_view(1, 1)
  end
  return vim.iter(M.hunks_here(question, 0, 0)):any(function(found)
    return found.in_view
  end)
end

---Those of the subjects that are nearest to the cursor.
---@param subjects table[]
---@param to_answer? boolean only the questions that are under the cursor and in view
---@param range? [integer, integer] lines that stand for the cursor
---@return table[] nearest
---@return number distance
function M.here(subjects, to_answer, range)
  local nearest, least = {}, math.huge
  for _, subject in ipairs(subjects) do
    local distance = M.distance(subject, range)
    if distance and distance <= least and (not to_answer or distance == 0 and M.is_in_view(subject)) then
      nearest, least = distance == least and nearest or {}, distance
      table.insert(nearest, subject)
    end
  end
  return nearest, least
end

---Put the cursor on a question, in this file if it is here.
function M.go_to(question)
  local file = M.file_here(question)
  local nearest = M.hunks_here(question, vim.fn.line("."), vim.fn.line("."))[1]
  local range = nearest and nearest.hunk.range or question.range
  documents.show(nearest and file and file.uri or question.uri, #question.files > 0 and range.start.line + 1 or nil)
end

---The change that the current window's diff shows. A question is as the server last sent it.
---@return table?
function M.in_diff()
  local change = vim.w.house_diff
  return change and state.question(change.id) or change
end

---Call `chosen` with the subject under the cursor. With none there, an answer only goes to a question, and anything
---harmless lets the person pick.
---@param verb { name: string, actions: string[], harmless: boolean?, none: string, otherwise: function?, range: table? }
---@param chosen fun(subject: table)
function M.choose(verb, chosen)
  local subjects = M.subjects(verb.actions)
  local here, change = M.here(subjects, not verb.harmless, verb.range), M.in_diff()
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
  elseif #here == 0 and not verb.harmless then
    M.go_to(M.here(subjects)[1] or subjects[1])
    sight.start_again()
    notices.reply("nothing was done, because no question was under the cursor. Read this one, then answer.")
  else
    M.select(#here > 0 and here or subjects, (":House %s, on which?"):format(verb.name), M.label, chosen)
  end
end

return M
