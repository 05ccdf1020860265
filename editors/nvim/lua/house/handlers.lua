-- What the server sends, and where each thing goes.

local diff = require("house.diff")
local documents = require("house.documents")
local notices = require("house.notices")
local reload = require("house.reload")
local server = require("house.server")
local state = require("house.state")

local LEVELS = { vim.log.levels.ERROR, vim.log.levels.WARN }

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
  state.changed()
end

on["house/notice"] = function(notice)
  local first = notice.actions[1]
  if notice.kind == "done" then
    notices.reply(notice.message)
  elseif notice.kind == "question" then
    notices.show(notice.message .. "\n:House next goes there", vim.log.levels.WARN, first and first.arguments[1].id)
  else
    notices.show(notice.message)
  end
end

-- The result of a command, whether :House or a code action sent it.
on["workspace/executeCommand"] = function(result, context)
  if result.outcome == "undone" then
    state.done = nil
    diff.close()
  elseif result.outcome == "landed" or result.outcome == "kept" or result.outcome == "reverted" then
    state.note_done(context.params.arguments[1].id, result)
  end
end

on["house/landed"] = function(landed)
  vim.iter(landed.uris):each(reload.file)
end

on["house/showDiff"] = diff.open

on["house/documentChanged"] = function(document)
  documents.refresh(document.uri)
end

on["house/input"] = function(input)
  local request = coroutine.running()
  vim.schedule(function()
    vim.ui.input({ prompt = input.prompt:gsub("[.:]$", "") .. ": " }, function(text)
      coroutine.resume(request, text or vim.NIL)
    end)
  end)
  return coroutine.yield()
end

on["window/showMessage"] = function(message)
  notices.show(message.message, LEVELS[message.type])
end

on["window/showDocument"] = function(document)
  documents.show(document.uri)
  return { success = true }
end

local handlers = {}
for method, handle in pairs(on) do
  handlers[method] = function(_, params, context)
    -- A server that is being replaced may still speak.
    local client = server.client()
    return client and client.id == context.client_id and params and handle(params, context) or vim.NIL
  end
end
return handlers
