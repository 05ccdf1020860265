local M = {}

local LINKS = {
  HouseAdded = "DiffAdd",
  HouseRemoved = "DiffDelete",
  HouseAddedSign = "Added",
  HouseRemovedSign = "Removed",
  HouseChangedSign = "Changed",
  HouseProblem = "Removed",
  HouseGood = "DiagnosticOk",
  HouseComment = "DiagnosticInfo",
  HousePrompt = "Title",
  HouseQuestion = "DiagnosticWarn",
  HouseHint = "Comment",
  HouseBlame = "Comment",
  HouseKey = "Special",
}

local function get(name)
  return vim.api.nvim_get_hl(0, { name = name, link = false })
end

---A background with a little of a colour in it.
local function tinted(background, colour)
  local mixed = 0
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    mixed = mixed
      + unit * math.floor(0.8 * (math.floor(background / unit) % 256) + 0.2 * (math.floor(colour / unit) % 256))
  end
  return mixed
end

local function define()
  local function set(name, look)
    vim.api.nvim_set_hl(0, name, vim.tbl_extend("force", look, { default = true }))
  end
  local background = get("Normal").bg
  -- Without a background, as in Neovim's own colours, a removed line would pass for one of the file's.
  if background and not get("DiffDelete").bg then
    set("HouseRemoved", { bg = tinted(background, 0xff3030), ctermfg = 1 })
  end
  for name, link in pairs(LINKS) do
    set(name, { link = link })
  end
  set("HouseChanged", { bold = true, underline = true })
  local ink = background or vim.o.background == "light" and "White" or "Black"
  set("HouseAttention", { fg = ink, bg = get("DiagnosticWarn").fg or "Yellow", ctermfg = 0, ctermbg = 3, bold = true })
end

function M.setup(on)
  define()
  on("ColorScheme", define)
end

return M
