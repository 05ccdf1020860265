-- :House, its completion, and the <Plug> maps.

local actions = require("house.actions")
local config = require("house.config")
local inline = require("house.inline")
local notices = require("house.notices")
local places = require("house.places")
local server = require("house.server")
local verbs = require("house.verbs")
local workspace = require("house.workspace")

local M = {}

---@param words string what follows the subcommand
local function act(verb, words, command)
  local id = not verb.words and words ~= "" and words
  local function run(subject)
    local action = assert(actions.find(subject, verb.actions))
    local more = verb.words and words ~= "" and { [verb.words] = words } or {}
    if verb.name == "deny" and words == "" and not command.bang then
      action = actions.find(subject, { "denyWithReason" }) or action
    elseif verb.name == "diff" then
      more.path = actions.path_here(subject)
    end
    actions.run(action, more)
  end
  if not id then
    return actions.choose(verb, run)
  end
  local subject = vim.iter(actions.subjects(verb.actions)):find(function(other)
    return other.id == id
  end)
  if subject then
    run(subject)
  elseif verb.command then
    server.execute(verb.command, { id = id })
  else
    notices.reply(("%s offers no `%s` now. <Tab> completes the ids that do."):format(id, verb.name))
  end
end

---Approve the hunks with the given numbers, or those in the range, or the one nearest to the cursor.
local function approve_hunks(words, command)
  local numbers = vim.split(words, "[%s,]+", { trimempty = true })
  if words:find("[^%d%s,]") then
    return notices.reply(":House hunk takes the numbers of hunks, such as `1 3`.")
  end
  actions.choose({ name = "hunk", actions = { "approve" }, none = "nothing to approve." }, function(question)
    local hunks = vim.tbl_map(tonumber, numbers)
    for index, found in ipairs(#numbers == 0 and actions.hunks_here(question, command.line1, command.line2) or {}) do
      if found.distance == 0 or (index == 1 and command.range == 0) then
        table.insert(hunks, found.hunk.number)
      end
    end
    if #hunks == 0 then
      return notices.reply("there is no hunk here.")
    end
    table.sort(hunks)
    actions.run(assert(actions.find(question, { "approve" })), { hunks = hunks })
  end)
end

local function start_run(words)
  local argument = { root = vim.uri_from_fname(workspace.root()), request = words ~= "" and words or nil }
  server.execute("house.run", vim.tbl_extend("force", config.options.run, argument))
end

local SUBCOMMANDS = {
  menu = actions.menu,
  hunk = approve_hunks,
  run = start_run,
  next = places.next,
  prev = places.prev,
  quickfix = places.quickfix,
  inline = inline.toggle,
  notices = notices.history,
  restart = workspace.restart,
}
local VERBS = {}
for _, verb in ipairs(verbs) do
  VERBS[verb.name] = verb
  SUBCOMMANDS[verb.name] = function(words, command)
    act(verb, words, command)
  end
end

local function dispatch(command)
  local name, words = command.args:match("^(%S*)%s*(.-)%s*$")
  local subcommand = SUBCOMMANDS[name == "" and "menu" or name]
  if not subcommand then
    return notices.reply(("there is no :House %s. See :help :House."):format(name))
  end
  subcommand(words, command)
end

local function complete(lead, line)
  local name = line:match("Hou%a*!?%s+(%S+)%s")
  local offered = name and {} or vim.tbl_keys(SUBCOMMANDS)
  table.sort(offered)
  local verb = VERBS[name]
  for _, subject in ipairs(verb and not verb.words and actions.subjects(verb.actions) or {}) do
    table.insert(offered, subject.id)
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, offered)
end

function M.setup()
  local options =
    { nargs = "*", bang = true, range = true, complete = complete, desc = "Answer the house: :help :House" }
  vim.api.nvim_create_user_command("House", dispatch, options)
  for name in pairs(SUBCOMMANDS) do
    vim.keymap.set(
      "n",
      ("<Plug>(house-%s)"):format(name),
      ("<Cmd>House %s<CR>"):format(name),
      { desc = "house: " .. name }
    )
  end
  vim.keymap.set("x", "<Plug>(house-hunk)", ":House hunk<CR>", { silent = true, desc = "house: hunk" })
end

return M
