-- What the server sends, and where each thing goes.

local actions = require("house.actions")
local amend = require("house.amend")
local diff = require("house.diff")
local documents = require("house.documents")
local gutter = require("house.gutter")
local notices = require("house.notices")
local prompts = require("house.prompts")
local reload = require("house.reload")
local server = require("house.server")
local sight = require("house.sight")
local state = require("house.state")

local LEVELS = { vim.log.levels.ERROR, vim.log.levels.WARN }

local M = {}

local on = {}

on["house/status"] = function(status)
  state.status = status
  state.changed()
end

on["house/view"] = function(view)
  state.earlier, state.view = state.view.questions, view
  notices.withdraw(function(notice)
    return notice.question and not state.question(notice.question)
  end)
  amend.end_closed_drafts()
  state.changed()
end

on["house/review"] = function(review)
  state.review = review
  gutter.refetch_unattached()
  -- Whoever reads a deleted file goes on with the real one, if it comes back.
  for _, prompt in ipairs(review.prompts) do
    for _, file in ipairs(prompt.files) do
      if file.status == "deleted" and not file.binary then
        vim.b[vim.uri_to_bufnr(file.uri)].house_file = file.fileUri
      end
    end
  end
  state.changed()
end

on["house/hunks"] = gutter.set

on["house/hunksMoved"] = gutter.move

on["house/notice"] = function(notice)
  if notice.kind == "done" then
    notices.reply(notice.message)
  elseif notice.kind == "question" then
    notices.show(notice.message .. "\n:House next goes there", vim.log.levels.WARN, notice)
  else
    local offered = actions.find(notice, { "retry", "undoTogether", "undoOthers", "goBackInOthers", "redo" })
    state.offer = offered and { message = notice.message, actions = { offered } }
    local hint = offered and "\n:House retry · " .. offered.title or ""
    notices.show(notice.message .. hint, nil, { tone = notice.tone })
  end
end

-- The result of a command, whether :House or a code action sent it.
on["workspace/executeCommand"] = function(result, context)
  local argument = context.params.arguments[1]
  prompts.note_result(context.params.command, argument, result.ok)
  if result.ok then
    sight.note_command(context.params.command)
  else
    amend.note_answer(argument.id, false)
  end
  if result.outcome == "noModel" then
    vim.schedule(function()
      prompts.model(result, argument)
    end)
  elseif result.outcome == "undone" and context.params.command == "house.goBack" and vim.w.house_diff then
    diff.close()
  elseif result.outcome == "undone" and argument.id then
    state.done = nil
    diff.close()
  elseif argument.id and result.trial and vim.list_contains({ "landed", "kept", "reverted" }, result.outcome) then
    state.note_done(argument.id, result)
  end
end

on["house/landed"] = function(landed)
  vim.iter(landed.uris):each(reload.file)
end

on["house/showDiff"] = function(change)
  diff.open(change)
end

on["house/showReview"] = diff.open_review

on["house/documentChanged"] = function(document)
  documents.refresh(document.uri)
end

on["house/save"] = prompts.save

on["house/confirm"] = prompts.confirm

on["window/showMessage"] = function(message)
  notices.show(message.message, LEVELS[message.type])
end

on["window/showDocument"] = function(document)
  documents.show(document.uri)
  return { success = true }
end

---The handlers for `vim.lsp.start`.
---@param restart function starts the server afresh
---@return table<string, function>
function M.all(restart)
  on["house/input"] = function(input)
    return prompts.input(input, restart)
  end
  return vim.tbl_map(function(handle)
    return function(_, params, context)
      -- A server that is being replaced may still speak.
      local client = server.client()
      local result
      if client and client.id == context.client_id and params then
        result = handle(server.without_nulls(params), context)
      end
      return result == nil and vim.NIL or result
    end
  end, on)
end

return M
