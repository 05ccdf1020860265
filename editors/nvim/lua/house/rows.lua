-- Fitting text into screen rows. Neovim cuts a virtual line off at the window's edge, and nobody should approve what
-- they couldn't read.

local M = {}

local CHARACTER = "[^\128-\191][\128-\191]*"
-- A number is one word, with its point and its commas.
local WORD_END = [[\%(\%(\k\|\d\@1<=[.,]\d\@=\)\+\|.\)\zs]]

---Break highlighted chunks into rows, with tabs expanded.
---@param chunks [string, string|string[]][]
---@param width integer
---@param tabstop integer
---@return [string, string|string[]][][]
function M.wrap(chunks, width, tabstop)
  local rows, column = { {} }, 0
  for _, chunk in ipairs(chunks) do
    local text = ""
    for character in chunk[1]:gmatch(CHARACTER) do
      local shown = character == "\t" and (" "):rep(tabstop - column % tabstop) or character
      local cells = #character == 1 and #shown or vim.api.nvim_strwidth(shown)
      if column + cells > width then
        table.insert(rows[#rows], { text, chunk[2] })
        table.insert(rows, {})
        text, column = "", 0
      end
      text, column = text .. shown, column + cells
    end
    table.insert(rows[#rows], { text, chunk[2] })
  end
  return rows
end

---Break prose between words.
---@param text string
---@param width integer
---@return string[]
function M.words(text, width)
  local lines = {}
  for paragraph in vim.gsplit(text, "\n") do
    table.insert(lines, "")
    for word in paragraph:gmatch("[^ \t]+") do
      local joined = lines[#lines] == "" and word or lines[#lines] .. " " .. word
      if vim.api.nvim_strwidth(joined) <= width then
        lines[#lines] = joined
      else
        lines[#lines] = lines[#lines] ~= "" and lines[#lines] or nil
        for _, row in ipairs(M.wrap({ { word, "" } }, width, 8)) do
          table.insert(lines, row[1][1])
        end
      end
    end
  end
  return lines
end

---As many words as fit in one row.
---@param text string
---@param width integer
function M.clip(text, width)
  local lines = M.words(text, width - 2)
  return lines[1] .. (lines[2] and " …" or "")
end

---Split a line into what it shares with another at its start, what differs, and what they share at the end.
---@return string, string, string
function M.differing(line, other)
  local ours, theirs = vim.fn.split(line, WORD_END), vim.fn.split(other, WORD_END)
  local most, head, tail = math.min(#ours, #theirs), 0, 0
  while head < most and ours[head + 1] == theirs[head + 1] do
    head = head + 1
  end
  while head + tail < most and ours[#ours - tail] == theirs[#theirs - tail] do
    tail = tail + 1
  end
  return table.concat(ours, "", 1, head),
    table.concat(ours, "", head + 1, #ours - tail),
    table.concat(ours, "", #ours - tail + 1)
end

return M
