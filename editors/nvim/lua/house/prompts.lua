-- Asking the person on the server's behalf. What they have typed isn't lost, whatever happens to the server.

local config = require("house.config")
local notices = require("house.notices")
local server = require("house.server")

local M = {}

local unsent ---@type string? the request of a run that couldn't start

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
    local default = input.action.command == "house.run" and unsent or nil
    vim.ui.input({ prompt = input.prompt:gsub("[.:]$", "") .. ": ", default = default }, function(text)
      unsent = not (default and text) and unsent or nil
      if server.client() == asker then
        reply(text or vim.NIL)
      elseif text then
        if not server.client() then
          restart()
        end
        server.execute(input.action.command, vim.tbl_extend("force", input.action.arguments[1], { [input.key] = text }))
      end
    end)
  end)
end

---@param save { uris: string[], message: string }
function M.save(save)
  return later(function(reply)
    local saved = vim.fn.confirm(save.message, "&Yes\n&No", 2) == 1
    for _, uri in ipairs(saved and save.uris or {}) do
      local buffer = vim.uri_to_bufnr(uri)
      local _, problem = pcall(vim.api.nvim_buf_call, buffer, function()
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

---A run needs a model. Ask for one, and start it again.
---@param result { message: string, request: string }
---@param argument table what the run was started with
function M.model(result, argument)
  unsent = result.request
  notices.show(result.message .. '\nTo set it for good: setup({ run = { model = "…" } })', vim.log.levels.WARN)
  vim.cmd.redraw()
  vim.ui.input({ prompt = "The model, until you quit Neovim: " }, function(model)
    if not model or vim.trim(model) == "" then
      return notices.reply("your request is kept for the next :House run.")
    end
    config.options.run, unsent = vim.tbl_extend("force", config.options.run, { model = vim.trim(model) }), nil
    server.execute("house.run", { root = argument.root, request = result.request })
  end)
end

return M
