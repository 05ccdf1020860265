-- Which question, landing or session a command means, and running the action that the server offers for it.

local notices = require("house.notices")
local server = require("house.server")
local state = require("house.state")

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
  server.execute(action.command, vim.tbl_extend("force", action.arguments[1], more or {}))
end

---Everything that has actions.
---@param names? string[] only what offers one of these
---@return table[]
function M.subjects(names)
  local lists = { state.view.questions, { state.done }, state.view.landings, state.status.sessions }
  return vim.tbl_filter(function(subject)
    return not names or M.find(subject, names) ~= nil
  end, vim.iter(lists):flatten():totable())
end

---@return string
function M.label(subject)
  return ("%s  %s"):format(subject.id, subject.message or ("%s  (%s)"):format(subject.title, subject.text))
end

---@param uri? string
local function is_current(uri)
  return uri ~= nil
    and vim.fn.bufloaded(vim.uri_to_fname(uri)) == 1
    and vim.uri_to_bufnr(uri) == vim.api.nvim_get_current_buf()
end

---The path of the subject's file that the current buffer shows.
---@return string?
function M.path_here(subject)
  local file = vim.iter(subject.files or {}):find(function(file)
    return is_current(file.uri)
  end)
  return file and file.path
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

---A subject's hunks in the current buffer, each with how far it is from the given lines.
---@return { hunk: table, distance: integer }[]
function M.hunks_here(subject, first, last)
  local found = {}
  for _, file in ipairs(subject.files or {}) do
    for _, hunk in ipairs(file.hunks) do
      local top, bottom = lines_of(file, hunk)
      table.insert(found, top and { hunk = hunk, distance = math.max(0, top - last, first - bottom) })
    end
  end
  table.sort(found, function(one, other)
    return one.distance < other.distance
  end)
  return found
end

---How far a subject is from the cursor, if it is in the current buffer at all.
---@return number?
local function distance(subject)
  local nearest = M.hunks_here(subject, vim.fn.line("."), vim.fn.line("."))[1]
  if nearest then
    return nearest.distance
  elseif is_current(subject.uri) and subject.range then
    return 0
  end
  return (is_current(subject.uri) or M.path_here(subject)) and math.huge or nil
end

---Those of the subjects that are nearest to the cursor.
---@param subjects table[]
---@return table[]
function M.here(subjects)
  local nearest, least = {}, math.huge
  for _, subject in ipairs(subjects) do
    local far = distance(subject)
    if far and far <= least then
      nearest, least = far == least and nearest or {}, far
      table.insert(nearest, subject)
    end
  end
  return nearest
end

---@param subjects table[]
---@param prompt string
---@param chosen fun(subject: table)
function M.pick(subjects, prompt, chosen)
  vim.ui.select(subjects, { prompt = prompt, format_item = M.label, kind = "house" }, function(subject)
    if subject then
      chosen(subject)
    end
  end)
end

---Call `chosen` with the subject under the cursor. Otherwise the person picks, so that nothing is changed unseen.
---@param verb { name: string, actions: string[], harmless: boolean?, none: string }
---@param chosen fun(subject: table)
function M.choose(verb, chosen)
  local subjects = M.subjects(verb.actions)
  local here = M.here(subjects)
  if vim.w.house_diff then
    here = M.find(vim.w.house_diff, verb.actions) and { vim.w.house_diff } or {}
    subjects = verb.harmless and subjects or here
  end
  if #here == 0 and verb.harmless then
    here = vim.tbl_filter(function(subject)
      return subject.kind or subject.attention or subject.live
    end, subjects)
    here = #here == 1 and here or {}
  end
  if #subjects + #here == 0 then
    notices.reply(verb.none)
  elseif #here == 1 or (#subjects == 1 and verb.harmless) then
    chosen(here[1] or subjects[1])
  else
    M.pick(#here > 0 and here or subjects, (":House %s, on which?"):format(verb.name), chosen)
  end
end

---Offer all that can be done with what is under the cursor, or with what the person picks.
function M.menu()
  local function offer(subject)
    local nearest = M.hunks_here(subject, vim.fn.line("."), vim.fn.line("."))[1]
    local offered = vim.list_extend(vim.list_slice(subject.actions), nearest and nearest.hunk.actions or {})
    local function title(action)
      return action.title
    end
    vim.ui.select(offered, { prompt = M.label(subject), format_item = title, kind = "house" }, function(action)
      if action then
        M.run(action)
      end
    end)
  end
  local here = vim.w.house_diff and { vim.w.house_diff } or M.here(M.subjects())
  local subjects = #here > 0 and here or M.subjects()
  if #subjects == 0 then
    notices.reply("nothing has happened here yet. :House run starts an agent.")
  elseif #subjects == 1 then
    offer(subjects[1])
  else
    M.pick(subjects, "house", offer)
  end
end

return M
