local M = {}

local DOCTOR_MS = 20000

function M.check()
  local health = vim.health
  health.start("house")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("house needs Neovim 0.11 or later.")
  end
  if vim.fn.exists(":House") ~= 2 then
    return health.error("The plugin isn't set up.", 'Call require("house").setup() in your configuration.')
  end

  local workspace = require("house.workspace")
  local path, where = require("house.executable").find(workspace.root())
  if not path then
    return health.error(where)
  end
  health.ok(("Found %s, from %s."):format(path, where))

  local client = require("house.server").client()
  if client and client.initialized then
    health.ok(("The server is running, version %s."):format(vim.tbl_get(client, "server_info", "version")))
  else
    health.warn(
      "The server isn't running.",
      { ":House restart starts it.", "Its errors are in " .. vim.lsp.log.get_filename() }
    )
  end

  for folder in vim.spairs(workspace.folders) do
    health.start("house doctor, in " .. folder)
    local doctor = vim.system({ path, "doctor", "--json" }, { cwd = folder, text = true, timeout = DOCTOR_MS }):wait()
    local parsed, report = pcall(vim.json.decode, doctor.stdout)
    if not (parsed and report.findings) then
      return health.error("It gave no report. " .. vim.trim(doctor.stderr))
    end
    for _, finding in ipairs(report.findings) do
      local say = ({ ok = health.ok, note = health.info })[finding.state] or health.error
      say(("%s: %s"):format(finding.name, finding.message))
    end
  end
end

return M
