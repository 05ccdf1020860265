-- :House, its completion, and the <Plug> maps.

local actions = require("house.actions")
local blame = require("house.blame")
local comments = require("house.comments")
local diff = require("house.diff")
local inline = require("house.inline")
local lists = require("house.lists")
local menu = require("house.menu")
local notices = require("house.notices")
local past_prompts = require("house.past_prompts")
local permissions = require("house.permissions")
local pictures = require("house.pictures")
local places = require("house.places")
local review = require("house.review")
local server = require("house.server")
local verbs = require("house.verbs")
local workspace = require("house.workspace")

local M = {}

local ONE_FILE = { keep = "keepFile", revert = "revertFile" }

---The action that keeps or reverts only the current file of a command's change.
---@return table? action
local function on_this_file(verb)
  local question = actions.in_diff() or actions.here(actions.subjects(verb.actions), true)[1]
  local file = question and question.kind == "observed" and actions.file_here(question)
  if file and #question.files + question.moreFiles > 1 then
    return actions.find(file, { ONE_FILE[verb.name] })
  end
  return file and actions.find(question, verb.actions) or nil
end

local function undo_past()
  review.pick_past(":House undo, which change?", function(past)
    actions.run(assert(actions.find(past, { "undo" })), nil, true)
  end)
end

---What a subcommand does when no question is meant.
local function otherwise(verb, command)
  if verb.name == "undo" then
    return undo_past
  elseif verb.name == "diff" and #actions.subjects(verb.actions) == 0 then
    return function()
      review.act("diff", "all", command)
    end
  end
end

---@param words string what follows the subcommand
local function act(verb, words, command)
  local id = not verb.words and words ~= "" and words
  local function run(subject)
    local action = assert(actions.find(subject, verb.actions))
    local more = verb.words and words ~= "" and { [verb.words] = words } or {}
    if verb.name == "deny" and words == "" and not command.bang then
      action = actions.find(subject, { "denyWithReason" }) or action
    elseif verb.name == "diff" then
      more.path = (actions.file_here(subject) or {}).path
    end
    actions.run(action, more, id ~= false or verb.name == "retry")
  end
  local one_file = words == "file" and ONE_FILE[verb.name] and on_this_file(verb)
  if one_file then
    return actions.run(one_file)
  elseif words == "file" and verb.name == "revert" then
    return notices.reply("no file of an observed change can be reverted here.")
  elseif review.means(verb, words, command) then
    return review.act(verb.name, words ~= "" and words or nil, command)
  elseif not id then
    return actions.choose(vim.tbl_extend("force", verb, { otherwise = otherwise(verb, command) }), run)
  end
  local subject = vim.iter(actions.subjects(verb.actions)):find(function(other)
    return other.id == id
  end)
  if subject then
    run(subject)
  elseif verb.command then
    server.execute(verb.command, { id = id }, true)
  else
    notices.reply(("%s offers no `%s` now. <Tab> completes the ids that do."):format(id, verb.name))
  end
end

---Approve the hunks with the given numbers, or those in the range, or the one under the cursor.
local function approve_hunks(words, command)
  local numbers = vim.split(words, "[%s,]+", { trimempty = true })
  if words:find("[^%d%s,]") then
    return notices.reply(":House hunk takes the numbers of hunks, such as `1 3`.")
  end
  actions.choose(
    { name = "hunk", actions = { "approve" }, none = "nothing to approve.", range = { command.line1, command.line2 } },
    function(question)
      local hunks = vim.tbl_map(tonumber, numbers)
      for _, found in ipairs(#numbers == 0 and actions.hunks_here(question, command.line1, command.line2) or {}) do
        if found.distance == 0 and not found.in_view then
          return notices.reply("nothing was done, because some of those hunks aren't in view.")
        elseif found.distance == 0 then
          table.insert(hunks, found.hunk.number)
        end
      end
      if #hunks == 0 then
        return notices.reply("there is no hunk under the cursor.")
      end
      table.sort(hunks)
      actions.run(assert(actions.find(question, { "approve" })), { hunks = hunks })
    end
  )
end

local function start_run(words)
  local argument = { root = vim.uri_from_fname(workspace.root()), request = words ~= "" and words or nil }
  server.execute("house.run", argument)
end

---Type in the right side of the open diff, or of the held change that is meant.
local function edit()
  if vim.w.house_diff then
    return diff.edit()
  end
  actions.choose(
    { name = "edit", actions = { "approve" }, harmless = true, none = "no held change to edit." },
    function(question)
      diff.open(vim.deepcopy(question), (actions.file_here(question) or {}).path)
      diff.edit()
    end
  )
end

local SUBCOMMANDS = {
  menu = menu.open,
  edit = edit,
  hunk = approve_hunks,
  run = start_run,
  next = places.next,
  prev = places.prev,
  quickfix = lists.places,
  review = lists.review,
  redo = review.redo,
  unkeep = permissions.in_this_house("house.undoKeep"),
  history = review.history,
  prompts = past_prompts.open,
  back = past_prompts.go_back,
  commit = past_prompts.commit,
  blame = blame.toggle,
  why = blame.show_prompt,
  comment = comments.add,
  reword = comments.reword,
  withdraw = comments.withdraw,
  picture = pictures.open,
  mode = permissions.mode,
  grants = permissions.grants,
  pause = permissions.in_this_house("house.pause"),
  resume = permissions.in_this_house("house.resume"),
  inline = inline.toggle,
  notices = notices.history,
  restart = workspace.restart,
}
-- The words that may follow a subcommand. Each pair has a map of its own.
local WORDS = {
  keep = review.SCOPES,
  undo = review.SCOPES,
  diff = { "file", "prompt", "all" },
  revert = { "file" },
  commit = { "prompt", "session" },
  next = { "file" },
  prev = { "file" },
}
local VISUAL = { "hunk", "keep", "keep hunk", "undo", "undo hunk", "comment" }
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
  vim.list_extend(offered, name == "mode" and permissions.modes() or WORDS[name] or {})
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
  local function map(mode, words, rhs)
    local lhs = ("<Plug>(house-%s)"):format((words:gsub(" ", "-")))
    vim.keymap.set(mode, lhs, rhs:format(words), { silent = true, desc = "house: " .. words })
  end
  for name in pairs(SUBCOMMANDS) do
    map("n", name, "<Cmd>House %s<CR>")
    for _, word in ipairs(WORDS[name] or {}) do
      map("n", name .. " " .. word, "<Cmd>House %s<CR>")
    end
  end
  for _, words in ipairs(VISUAL) do
    map("x", words, ":House %s<CR>")
  end
end

return M
