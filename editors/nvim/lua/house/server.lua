-- The connection to `house lsp`.

local notices = require("house.notices")
local state = require("house.state")

local M = {}

local WAIT_MS = 5000

local id ---@type integer?
local unsaved ---@type string[]?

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
    init_options = { plugin = true },
    handlers = handlers,
    on_init = function(client)
      -- The marks in the text say more than an underline, which would cover all of a new file.
      vim.diagnostic.config({ underline = false }, vim.lsp.diagnostic.get_namespace(client.id))
      M.report_unsaved()
      ready()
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

---The text of a house: document. With `later`, it doesn't wait.
---@param uri string
---@param later? fun(text: string)
---@return string?
function M.document(uri, later)
  local client, method = M.client(), "house/document" --[[@as any]]
  if client and later then
    client:request(method, { uri = uri }, function(_, result)
      return result and later(result.text)
    end)
  elseif client then
    local response = client:request_sync(method, { uri = uri }, WAIT_MS)
    return response and response.result and response.result.text
  end
end

---Run one of the server's commands. The server itself tells the person how it went.
---@param command string
---@param argument table
function M.execute(command, argument)
  local client = M.client()
  if not (client and client.initialized) then
    return notices.show("The server isn't running. See :checkhealth house.", vim.log.levels.ERROR)
  end
  M.report_unsaved()
  client:request("workspace/executeCommand", { command = command, arguments = { argument } })
end

return M
