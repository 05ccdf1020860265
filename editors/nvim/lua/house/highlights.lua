local M = {}

local LINKS = {
  HouseAdded = "DiffAdd",
  HouseRemoved = "DiffDelete",
  HouseAddedSign = "Added",
  HouseRemovedSign = "Removed",
  HouseQuestion = "DiagnosticWarn",
  HouseHint = "Comment",
  HouseKey = "Special",
}

local function define()
  for name, link in pairs(LINKS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
  local warning = vim.api.nvim_get_hl(0, { name = "DiagnosticWarn", link = false })
  vim.api.nvim_set_hl(0, "HouseChanged", { bold = true, underline = true, default = true })
  vim.api.nvim_set_hl(
    0,
    "HouseAttention",
    { fg = "Black", bg = warning.fg or "Yellow", ctermfg = 0, ctermbg = 3, bold = true, default = true }
  )
end

function M.setup(group)
  define()
  vim.api.nvim_create_autocmd("ColorScheme", { group = group, callback = define })
end

return M
