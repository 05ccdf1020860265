-- So that :help house and :checkhealth house work before setup() is called. See lua/house.lua.
require("house")
