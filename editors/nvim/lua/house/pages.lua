-- The measures that a buffer's virtual lines are laid out for.

local M = {}

---@alias house.Page { buffer: integer, namespace: integer, gutter: integer, width: integer }

---Those of the narrowest window that shows a buffer. A diff shows a change by itself, and gets no virtual lines.
---@return house.Page?
function M.of(buffer, namespace)
  local page
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    if vim.api.nvim_win_get_buf(window) == buffer and not (vim.w[window].house_diff or vim.wo[window].diff) then
      local info = vim.fn.getwininfo(window)[1]
      local width = math.max(20, info.width - info.textoff)
      page = page and page.width <= width and page
        or { buffer = buffer, namespace = namespace, gutter = info.textoff, width = width }
    end
  end
  return page
end

---@param one? house.Page
---@param other? house.Page
function M.alike(one, other)
  return (one and one.width) == (other and other.width) and (one and one.gutter) == (other and other.gutter)
end

---Neovim doesn't scroll to the lines above the first by itself.
---@param buffer integer
function M.reveal_top(buffer)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, function()
      if vim.fn.line("w0") == 1 and not vim.wo.diff then
        vim.fn.winrestview({ topfill = vim.api.nvim_win_text_height(0, { start_row = 0, end_row = 0 }).fill })
      end
    end)
  end
end

---Call `draw` when a buffer's windows no longer have the measures that it was drawn for.
---@param drawn table<integer, { page: house.Page? }>
---@param draw fun(buffer: integer)
function M.watch(namespace, drawn, draw)
  -- No autocommand fires when the gutter widens, as it does for the first sign. Its width is known only after a redraw.
  local refit = vim.schedule_wrap(function(buffer)
    if drawn[buffer] and not M.alike(M.of(buffer, namespace), drawn[buffer].page) then
      draw(buffer)
    end
  end)
  vim.api.nvim_set_decoration_provider(namespace, {
    on_win = function(_, _, buffer)
      if drawn[buffer] then
        refit(buffer)
      end
      return false
    end,
  })
end

return M
