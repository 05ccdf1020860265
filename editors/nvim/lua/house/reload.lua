-- Showing a file's new bytes after an agent's change or an undo.

local state = require("house.state")

local M = {}

---@param buffer integer
local function read_again(buffer, exists)
  if not exists or vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) <= 1 then
    -- :checktime complains of a file that is gone, and stops to ask about one that was opened before it existed.
    return vim.api.nvim_buf_call(buffer, function()
      vim.cmd("silent edit")
    end)
  end
  local autoread = vim.bo[buffer].autoread
  vim.bo[buffer].autoread = true
  vim.cmd("silent checktime " .. buffer)
  vim.bo[buffer].autoread = autoread
end

---@param uri string a file that changed on disk
function M.file(uri)
  local path = vim.uri_to_fname(uri)
  local exists = vim.fn.filereadable(path) == 1
  if vim.fn.bufloaded(path) == 1 and not vim.bo[vim.fn.bufadd(path)].modified then
    read_again(vim.fn.bufadd(path), exists)
  end
  -- Whoever was reading a proposed or a deleted file goes on with the real one.
  for _, window in ipairs(exists and vim.api.nvim_list_wins() or {}) do
    if vim.b[vim.api.nvim_win_get_buf(window)].house_file == uri and not vim.w[window].house_diff then
      local buffer = state.add_buffer(uri)
      vim.bo[buffer].buflisted = true
      vim.api.nvim_win_set_buf(window, buffer)
    end
  end
end

return M
