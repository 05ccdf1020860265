-- The virtual lines that questions, unreviewed hunks and comments are drawn with.

local rows = require("house.rows")

local M = {}

M.ADDED = { sign = "+", text = "HouseAdded", gutter = "HouseAddedSign" }
M.REMOVED = { sign = "-", text = "HouseRemoved", gutter = "HouseRemovedSign" }

---@param page house.Page
local function gutter(page, sign, highlight)
  return { page.gutter > 1 and sign .. (" "):rep(page.gutter - 1) or (" "):rep(page.gutter), highlight }
end

---@param page house.Page
---@param line integer from 0
---@return integer mark
function M.hang(page, line, lines, above)
  line = math.min(line, vim.api.nvim_buf_line_count(page.buffer) - 1)
  local mark = { virt_lines = lines, virt_lines_above = above, virt_lines_leftcol = true }
  return vim.api.nvim_buf_set_extmark(page.buffer, page.namespace, line, 0, mark)
end

---Paragraphs beside a bar that has the first one's colour. Empty ones are left out.
---@param page house.Page
---@param parts [string, string][] each text and its highlight
function M.caption(page, parts)
  local lines, bar = {}, nil
  for _, part in ipairs(parts) do
    for _, line in ipairs(part[1] ~= "" and rows.words(part[1], page.width - 2) or {}) do
      bar = bar or { "▌ ", part[2] }
      table.insert(lines, { gutter(page, " ", "HouseHint"), bar, { line, part[2] } })
    end
  end
  return lines
end

---The side of a hunk that the buffer doesn't hold.
---@param page house.Page
function M.absent_lines(page, absent, present, style)
  local lines, tabstop, fill = {}, vim.bo[page.buffer].tabstop, (" "):rep(vim.o.columns)
  for index, line in ipairs(absent) do
    local chunks = { { line, style.text } }
    if #absent == #present then
      local head, changed, tail = rows.differing(line, present[index])
      chunks = { { head, style.text }, { changed, { style.text, "HouseChanged" } }, { tail, style.text } }
    end
    for number, row in ipairs(rows.wrap(chunks, page.width, tabstop)) do
      table.insert(row, 1, gutter(page, number == 1 and style.sign or " ", style.gutter))
      table.insert(row, { fill, style.text })
      table.insert(lines, row)
    end
  end
  return lines
end

---Mark the words of the buffer's own lines that the other side doesn't have.
---@param page house.Page
---@return integer[] marks
function M.words(page, first, present, absent)
  local marks = {}
  local lines = #present == #absent and vim.api.nvim_buf_get_lines(page.buffer, first, first + #present, false) or {}
  for index, line in ipairs(lines) do
    if line == present[index] then -- and not typed in since, cut or spelled out
      local head, changed = rows.differing(line, absent[index])
      local mark = { end_col = #head + #changed, hl_group = "HouseChanged" }
      table.insert(marks, vim.api.nvim_buf_set_extmark(page.buffer, page.namespace, first + index - 1, #head, mark))
    end
  end
  return marks
end

---Spell out the blanks of the buffer's own lines, as the server does for the other side.
---@param page house.Page
---@return integer[] marks
function M.whitespace(page, first, count)
  local marks = {}
  for index, line in ipairs(vim.api.nvim_buf_get_lines(page.buffer, first, first + count, false)) do
    for column, blank in line:gmatch("()([ \t])") do
      local shown = { { blank == " " and "·" or "→", "HouseHint" } }
      local mark = { virt_text = shown, virt_text_pos = "overlay", virt_text_hide = true, hl_mode = "combine" }
      table.insert(
        marks,
        vim.api.nvim_buf_set_extmark(page.buffer, page.namespace, first + index - 1, column - 1, mark)
      )
    end
  end
  return marks
end

---@param flags { words: string }[]
---@return string
function M.flags(flags)
  return vim
    .iter(flags)
    :map(function(flag)
      return "⚑ " .. flag.words
    end)
    :join("\n")
end

return M
