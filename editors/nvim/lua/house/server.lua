-- The connection to `house lsp`.

local config = require("house.config")
local notices = require("house.notices")
local sight = require("house.sight")
local state = require("house.state")

local M = {}

local WAIT_MS, PROTOCOL = 5000, 2
local RUNS = { ["house.run"] = true, ["house.continue"] = true, ["house.answer"] = true }

local id ---@type integer?
local unsaved ---@type string[]?
local queued = {} ---@type [string, table, boolean?][] commands for a server that is still starting

---@return vim.lsp.Client?
function M.client()
  local client = id and vim.lsp.get_client_by_id(id)
  return client and not client:is_stopped() and client or nil
end

---@param method string
---@param params table
function M.notify(method, params)
  local client = M.client()
  if client and client.initialized then
    client:notify(method --[[@as any]], params)
    return true
  end
end

---Tell the gate which buffers hold unsaved text, if that has changed.
function M.report_unsaved()
  local uris = {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].modified and vim.bo[buffer].buftype == "" then
      table.insert(uris, vim.api.nvim_buf_get_name(buffer) ~= "" and vim.uri_from_bufnr(buffer) or nil)
    end
  end
  if not vim.deep_equal(uris, unsaved) and M.notify("house/unsaved", { uris = uris }) then
    unsaved = uris
  end
end

---@param path string the `house` program
---@param root string
---@param handlers table<string, function>
---@param ready function
function M.start(path, root, handlers, ready)
  unsaved = nil
  id = vim.lsp.start({
    name = "house",
    cmd = { path, "lsp" },
    root_dir = root,
    init_options = { plugin = true, protocol = PROTOCOL },
    handlers = handlers,
    on_init = function(client)
      if (vim.tbl_get(client.server_capabilities, "experimental", "house", "protocol") or 1) < PROTOCOL then
        M.stop()
        return notices.show(path .. " is older than this plugin. Update it, then :House restart.", vim.log.levels.ERROR)
      end
      -- Code actions and lenses take the same way as :House.
      for _, name in ipairs(client.server_capabilities.executeCommandProvider.commands) do
        client.commands[name] = function(command)
          M.execute(name, (command.arguments or {})[1] --[[@as table]])
        end
      end
      -- The marks in the text say more than an underline, which would cover all of a new file.
      vim.diagnostic.config({ underline = false }, vim.lsp.diagnostic.get_namespace(client.id))
      M.report_unsaved()
      ready()
      while #queued > 0 do
        M.execute(unpack(table.remove(queued, 1)))
      end
    end,
    on_exit = vim.schedule_wrap(function(_, _, ended)
      if ended == id and vim.v.exiting == vim.NIL then
        M.stop()
        notices.show(
          "The server stopped. :checkhealth house says more, and :House restart starts it.",
          vim.log.levels.ERROR
        )
      end
    end),
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
end

function M.stop()
  local client = M.client()
  if id then
    vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(id))
  end
  id = nil
  if client then
    client:stop()
  end
  state.clear()
  state.changed()
end

---@param buffer integer
function M.attach(buffer)
  local client = M.client()
  if client then
    vim.lsp.buf_attach_client(buffer, client.id)
  end
end

---JSON's null arrives as vim.NIL, which is true.
function M.without_nulls(value)
  for key, inner in pairs(type(value) == "table" and value or {}) do
    value[key] = M.without_nulls(inner)
  end
  if value ~= vim.NIL then
    return value
  end
end

---Ask the server for something. With `later`, it doesn't wait.
---@param method string
---@param params table
---@param later? fun(result: table)
---@return table?
function M.request(method, params, later)
  local client = M.client()
  params = next(params) and params or vim.empty_dict()
  if client and later then
    client:request(method --[[@as any]], params, function(_, result)
      return result and later(M.without_nulls(result) --[[@as table]])
    end)
  elseif client then
    local response = client:request_sync(method --[[@as any]], params, WAIT_MS)
    return M.without_nulls(response and response.result)
  end
end

---Whether there is a server. If not, the person is told.
function M.required()
  return M.client() ~= nil or notices.show("The server isn't running. See :checkhealth house.", vim.log.levels.ERROR)
end

---Run one of the server's commands. The server itself tells the person how it went.
---@param command string
---@param argument table
---@param named? boolean whether the person chose its target by name, so that it needn't be in view
function M.execute(command, argument, named)
  local client = M.required() and M.client()
  if not client then
    return
  elseif not client.initialized then
    return table.insert(queued, { command, argument, named })
  elseif not sight.allows(command, argument, named) then
    return
  end
  if RUNS[command] then
    argument = vim.tbl_extend("keep", argument, config.options.run)
  end
  vim.api.nvim_exec_autocmds("User", { pattern = "HouseCommand", modeline = false, data = argument })
  M.report_unsaved()
  sight.note_command(command)
  state.offer = nil
  argument = next(argument) and argument or vim.empty_dict()
  client:request("workspace/executeCommand", { command = command, arguments = { argument } })
end

return M
