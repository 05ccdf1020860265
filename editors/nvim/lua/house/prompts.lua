-- Asking the person on the server's behalf. What they have typed isn't lost, whatever happens to the server.

local config = require("house.config")
local notices = require("house.notices")
local rows = require("house.rows")
local server = require("house.server")

local M = {}

---The words last given for each command, until it has succeeded. The same prompt offers them again.
---@type table<string, { prompt: string?, words: string }>
local unsent = {}

---Suspend the server's request until `ask` has called back.
---@param ask fun(reply: fun(value: any))
local function later(ask)
  local request = coroutine.running()
  vim.schedule(function()
    ask(function(value)
      coroutine.resume(request, value)
    end)
  end)
  return coroutine.yield()
end

---@param input { prompt: string, action: table, key: string }
---@param restart function starts a server, if the one that asked has died meanwhile
function M.input(input, restart)
  local asker = server.client()
  return later(function(reply)
    local earlier = unsent[input.action.command]
    local default = earlier and (earlier.prompt or input.prompt) == input.prompt and earlier.words or nil
    vim.ui.input({ prompt = input.prompt:gsub("[.:]$", "") .. ": ", default = default }, function(text)
      unsent[input.action.command] = text and { prompt = input.prompt, words = text } or earlier
      if server.client() == asker then
        reply(text or vim.NIL)
      elseif text then
        if not server.client() then
          restart()
        end
        local argument = vim.tbl_extend("force", input.action.arguments[1], { [input.key] = text })
        server.execute(input.action.command, argument, true)
      end
    end)
  end)
end

---@param command string
---@param argument table
---@param ok boolean whether it succeeded
function M.note_result(command, argument, ok)
  if ok then
    unsent[command] = nil
  elseif argument.request then
    unsent[command] = { words = argument.request }
  end
end

---Put the current buffer's text over what its file holds now, so that saving doesn't stop to say that the file is newer.
local function take_over_file()
  local lines, view = vim.api.nvim_buf_get_lines(0, 0, -1, false), vim.fn.winsaveview()
  vim.cmd("silent edit!")
  vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  vim.fn.winrestview(view)
end

---@param save { uris: string[], overwrite: string[], message: string }
function M.save(save)
  return later(function(reply)
    local saved = vim.fn.confirm(save.message, "&Yes\n&No", 2) == 1
    for _, uri in ipairs(saved and save.uris or {}) do
      local buffer = vim.uri_to_bufnr(uri)
      local _, problem = pcall(vim.api.nvim_buf_call, buffer, function()
        if vim.list_contains(save.overwrite, uri) then
          take_over_file()
        end
        vim.cmd("silent update")
      end)
      if vim.bo[buffer].modified then
        saved = false
        notices.show(("%s wasn't saved. %s"):format(vim.fn.bufname(buffer), problem or ""), vim.log.levels.ERROR)
      end
    end
    server.report_unsaved()
    reply(saved)
  end)
end

---@param question { message: string }
function M.confirm(question)
  return later(function(reply)
    local lines = rows.words(question.message, vim.o.columns - 1)
    reply(vim.fn.confirm(table.concat(lines, "\n"), "&Yes\n&No", 2) == 1)
  end)
end

---A run needs a model. Ask for one, and start it again.
---@param result { message: string, request: string }
---@param argument table what the run was started with
function M.model(result, argument)
  notices.show(result.message .. '\nTo set it for good: setup({ run = { model = "…" } })', vim.log.levels.WARN)
  vim.cmd.redraw()
  vim.ui.input({ prompt = "The model, until you quit Neovim: " }, function(model)
    if not model or vim.trim(model) == "" then
      return notices.reply("your request is kept for the next :House run.")
    end
    config.options.run = vim.tbl_extend("force", config.options.run, { model = vim.trim(model) })
    server.execute("house.run", { root = argument.root, request = result.request })
  end)
end

return M
