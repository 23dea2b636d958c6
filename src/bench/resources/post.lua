-- wrk script for scripts/bench. Arguments: the body's file, and how many values the marker _N_ takes in turn.
-- A marker _U_, where there is one too, never repeats.
-- The generator shares its cores with the servers, so the request is formatted once and no response enters Lua.
function init(args)
  wrk.method = "POST"
  wrk.body = assert(io.open(args[1], "rb")):read("*a")
  local template = wrk.format()
  local marker = template:find("_N_", 1, true)
  if marker then
    local head, tail = template:sub(1, marker - 1), template:sub(marker + 3)
    local n, values = 0, tonumber(args[2])
    local unique = template:find("_U_", 1, true)
    request = function()
      n = n + 1
      local text = head .. n % values .. tail
      return unique and (text:gsub("_U_", n, 1)) or text
    end
  end
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("result %d %d %d %d %d %d\n",
    summary.requests - errors.status, errors.status, errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration, latency:percentile(50), latency:percentile(99)))
end
