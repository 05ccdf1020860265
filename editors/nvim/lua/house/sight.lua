-- The one rule for what a key may answer: only what is in view, and has been drawn there for a second.
--
-- screen.lua reports what is drawn, and every command passes `allows` on its way to the server. A thing's second starts
-- again when it leaves the view or its surroundings change, and everything's does after an answer, because the next
-- thing then slides under the cursor.

local notices = require("house.notices")

local M = {}

local READING_MS = 1000
-- A key that is held down repeats faster than this, and never gets through.
local KEY_REPEAT_MS = 200
local ANSWERS = { ["house.approve"] = true, ["house.deny"] = true, ["house.keep"] = true, ["house.undo"] = true }

-- The target of `keep all` and `undo all`.
M.EVERYTHING = "everything"

---Each thing in view, with its surroundings in any form that differs once it may have moved or changed.
---@alias house.Shown table<string, string>
---@alias house.Where "text"|"list"

---@type table<house.Where, table<string, { surroundings: string, since: number }>>
local sightings = { text = {}, list = {} }
local answered_at, refused_at = -math.huge, -math.huge
local look_now = function() end

local function now()
  return vim.uv.hrtime() / 1e6
end

---What a command answers: a question, hunks, files, a prompt or everything.
---@param command string
---@param given table its argument
---@return string[]
function M.targets_of(command, given)
  if command == "house.approve" or command == "house.deny" then
    return { given.id }
  elseif given.hunks then
    return given.hunks
  elseif given.paths then
    return vim.tbl_map(function(path)
      return ("%s %s"):format(given.root, path)
    end, given.paths)
  elseif given.prompt then
    return { ("%s-%s"):format(given.session, given.prompt) } -- as the server makes a prompt's id
  end
  return given.all and { M.EVERYTHING } or {}
end

---@param where house.Where
---@param shown house.Shown all that is there now
function M.show(where, shown)
  local before = sightings[where]
  sightings[where] = {}
  for target, surroundings in pairs(shown) do
    local is_unchanged = before[target] and before[target].surroundings == surroundings
    sightings[where][target] = is_unchanged and before[target] or { surroundings = surroundings, since = now() }
  end
end

---@param look function reports what is in view, and is called again just before a command is judged
function M.rely_on(look)
  look_now = look
end

---@param targets string[]
---@return string? reason
local function refusal_of(targets)
  local seen, latest = sightings[vim.fn.win_gettype() == "quickfix" and "list" or "text"], answered_at
  for _, target in ipairs(targets) do
    if not seen[target] then
      return "that isn't in view."
    end
    latest = math.max(latest, seen[target].since)
  end
  if now() - latest < READING_MS or now() - refused_at < KEY_REPEAT_MS then
    return "that has only just appeared. Read it, then try again."
  end
end

---Whether a command may go to the server. If not, the person is told why.
---@param command string
---@param argument table
---@param named? boolean whether the person chose its target by name: by typing its id, or from a list
function M.allows(command, argument, named)
  if not ANSWERS[command] then
    return true
  end
  look_now()
  local refusal = not named and refusal_of(M.targets_of(command, argument))
  if refusal then
    refused_at = now()
    notices.reply("nothing was done, because " .. refusal)
    return false
  end
  return true
end

---An answer's key has moved the cursor, so a second press would act on something else.
function M.start_again()
  answered_at = now()
end

---@param command string one that is sent now, or that the server has just carried out
function M.note_command(command)
  if ANSWERS[command] then
    M.start_again()
  end
end

---Whether all that is in view can be answered now.
function M.is_all_read()
  look_now()
  local latest = math.max(answered_at, refused_at)
  for _, seen in pairs(sightings) do
    for _, sighting in pairs(seen) do
      latest = math.max(latest, sighting.since)
    end
  end
  return now() - latest >= READING_MS
end

return M
