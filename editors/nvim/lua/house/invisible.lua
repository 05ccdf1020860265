-- Spelling out the format characters in a buffer's own lines, as the server does in the lines that it sends.

local M = {}

-- Those that Neovim draws as nothing. It spells out the others itself, as <200b>.
local HIDDEN = {
  { 0xAD, 0xAD },
  { 0x600, 0x605 },
  { 0x61C, 0x61C },
  { 0x6DD, 0x6DD },
  { 0x890, 0x891 },
  { 0x8E2, 0x8E2 },
  { 0x200C, 0x200D },
  { 0x3164, 0x3164 },
  { 0x110BD, 0x110BD },
  { 0x110CD, 0x110CD },
  { 0x13430, 0x1343F },
  { 0x1BCA0, 0x1BCA3 },
  { 0x1D173, 0x1D17A },
  { 0xE0000, 0xE0FFF },
}
-- The scripts that join their letters, and emoji. Between two of these a joiner shapes what is drawn.
local JOINED = {
  { 0x620, 0x7FF },
  { 0x900, 0xDFF },
  { 0x1000, 0x109F },
  { 0x1780, 0x17DD },
  { 0x2190, 0x2BFF },
  { 0xFE0F, 0xFE0F },
  { 0x1F000, 0x1FAFF },
}

local function is_among(ranges, code)
  return vim.iter(ranges):any(function(range)
    return code ~= nil and code >= range[1] and code <= range[2]
  end)
end

---@return { column: integer, text: string }[] each with the byte at which its character ends
local function hidden_in(line)
  local found, codes, ends = {}, {}, {}
  for character, after in line:gmatch("([^\128-\191][\128-\191]*)()") do
    table.insert(codes, #character > 1 and vim.fn.char2nr(character) or 0)
    table.insert(ends, after - 1)
  end
  for index, code in ipairs(codes) do
    if code > 0 and is_among(HIDDEN, code) then
      local is_joiner = code == 0x200C or code == 0x200D
      if not (is_joiner and is_among(JOINED, codes[index - 1]) and is_among(JOINED, codes[index + 1])) then
        table.insert(found, { column = ends[index], text = (code > 0xFFFF and "\\U%08x" or "\\u%04x"):format(code) })
      end
    end
  end
  return found
end

---@param first integer from 0
---@return integer[] marks
function M.spell(buffer, namespace, first, count)
  local marks = {}
  for index, line in ipairs(vim.api.nvim_buf_get_lines(buffer, first, first + count, false)) do
    -- Each of them starts with one of these bytes, which spares most lines of most scripts.
    for _, hidden in ipairs(line:find("[\194\216\219\224\226\227\240\243]") and hidden_in(line) or {}) do
      local mark = { virt_text = { { hidden.text, "HouseProblem" } }, virt_text_pos = "inline" }
      table.insert(marks, vim.api.nvim_buf_set_extmark(buffer, namespace, first + index - 1, hidden.column, mark))
    end
  end
  return marks
end

return M
