-- What the agent may do unasked: the workspace's mode, and what earlier answers have allowed.

local actions = require("house.actions")
local notices = require("house.notices")
local server = require("house.server")
local state = require("house.state")
local workspace = require("house.workspace")

local M = {}

---The house of the current file.
local function house()
  local root = vim.uv.fs_realpath(workspace.root())
  return vim.iter(state.status.houses):find(function(served)
    return vim.uv.fs_realpath(vim.uri_to_fname(served.root)) == root
  end) or state.status.houses[1]
end

---@return string[]
function M.modes()
  return vim.tbl_map(function(choice)
    return choice.mode
  end, (house() or {}).modes or {})
end

---@param words string a mode. With none, the person picks
function M.mode(words)
  local here = server.required() and house()
  if not here then
    return
  end
  local named = vim.iter(here.modes):find(function(choice)
    return choice.mode == words
  end)
  if named then
    return actions.run(named.action)
  elseif words ~= "" then
    return notices.reply(("there is no mode `%s`. The modes are %s."):format(words, table.concat(M.modes(), ", ")))
  end
  local function label(choice)
    return ("%s%s: %s"):format(choice.mode, choice.current and " (now)" or "", choice.detail)
  end
  actions.select(here.modes, "The mode of " .. here.name, label, function(choice)
    actions.run(choice.action)
  end)
end

---@param command string one that takes nothing but the workspace
---@return function subcommand
function M.in_this_house(command)
  return function()
    local here = server.required() and house()
    return here and server.execute(command, { root = here.root })
  end
end

function M.grants()
  local reply = server.required() and server.request("house/grants", {})
  if not reply or #reply.grants == 0 then
    return reply and notices.reply("no answer of yours allows anything further.")
  end
  local offered = vim.tbl_map(function(grant)
    return vim.tbl_extend("force", grant.actions[1], { title = ("%s  (%s)"):format(grant.label, grant.detail) })
  end, reply.grants)
  actions.offer(vim.list_extend(offered, reply.actions), "Your answers allow these. Revoke which?")
end

return M
