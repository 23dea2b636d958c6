-- wrk script for scripts/bench. Arguments: the body's file, and how many values the marker _N_ takes in turn.
-- A marker _U_, where there is one too, never repeats.
-- The generator shares its cores with the servers, so the request is formatted once and no response enters Lua.
function init(args)
  wrk.method = "POST"
  wrk.body = assert(io.open(args[1], "rb")):read("*a")
  local template = wrk.format()
  local head, first, middle = template:match("^(.-)_([NU])_(.*)$")
  if not head then return end
  local between, second, tail = middle:match("^(.-)_([NU])_(.*)$")
  local n, periods = 0, {N = tonumber(args[2]), U = 2 ^ 52}
  request = function()
    n = n + 1
    if second then return head .. n % periods[first] .. between .. n % periods[second] .. tail end
    return head .. n % periods[first] .. middle
  end
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("result %d %d %d %d %d %d\n",
    summary.requests - errors.status, errors.status, errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration, latency:percentile(50), latency:percentile(99)))
end
