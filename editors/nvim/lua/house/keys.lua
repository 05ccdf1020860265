-- Single keys that a buffer has only while the cursor is in one of the plugin's windows.

local M = {}

---@alias house.Key { lhs: string, label: string, rhs: string|function, visual: boolean? }

---@type { buffer: integer, mode: string, lhs: string, displaced: table }[]
local lent = {}

---Take the keys away, and put back the buffer's own maps.
function M.take_back()
  for _, key in ipairs(lent) do
    if vim.api.nvim_buf_is_loaded(key.buffer) then
      pcall(vim.keymap.del, key.mode, key.lhs, { buffer = key.buffer })
      if key.displaced.buffer == 1 then
        vim.api.nvim_buf_call(key.buffer, function()
          vim.fn.mapset(key.mode, false, key.displaced)
        end)
      end
    end
  end
  lent = {}
end

---@param keys house.Key[] for the current buffer
function M.lend(keys)
  M.take_back()
  local buffer = vim.api.nvim_get_current_buf()
  for _, key in ipairs(keys) do
    for _, mode in ipairs(key.visual and { "n", "x" } or { "n" }) do
      local displaced = vim.fn.maparg(key.lhs, mode, false, true)
      table.insert(lent, { buffer = buffer, mode = mode, lhs = key.lhs, displaced = displaced })
      vim.keymap.set(mode, key.lhs, key.rhs, { buffer = buffer, nowait = true, desc = "house: " .. key.label })
    end
  end
end

---The keys as a 'winbar' item. One with no label isn't listed.
---@param keys house.Key[]
function M.legend(keys)
  return vim
    .iter(keys)
    :map(function(key)
      return key.label ~= "" and ("%%#HouseKey#%s%%* %s"):format(key.lhs, key.label) or nil
    end)
    :join("  ")
end

return M
