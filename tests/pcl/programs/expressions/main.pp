config "count" "int" {}
config "ratio" "number" {}
config "free" {}
config "unset" "list(string)" { default = null }
config "shape" "object({ width = number, label = string })" {}
config "lazy" "string" { default = readFile("/no/such/file") }

words = ["ab", "cd", "ae"]
mixed = [1, "two", { three = 3 }]
later = unsecret(secret(words))
pair  = { first = later[0], second = 2 }

output "arithmetic" { value = [count / 2, count % 4, -count % 4, 5.5 % 2, 2000000000 * 2, 1 - (2 - 3), "2" + count] }
output "comparison" { value = [count == 7.0, "7" == count, unset == null, words == later, free != null, !(1 < 2) == false] }
output "text" { value = ["${ratio}", "${ratio} {}", "${1e21} ", "%{for w in words}<${w}>%{endfor}", "%{if count > 1}s%{endif}"] }
output "bytes" { value = "\u0000${count}??/\\\"\r\n\u202e*/" }
output "choice" { value = [count > 9 ? words[9] : "none", true ? 1 : "a", length(later) > 9 ? later[9] : "none"] }
output "groups" { value = { for w in words : split("", w)[0] => w... } }
output "filtered" { value = [for i, w in words : i if w != later[1]] }
output "keyed" { value = { (later[0]) = 1, (words[1]) = 2, (words[0]) = 3 } }
output "splats" { value = [unset[*], count[*], free.list[*].n, [{ a = 1 }, { a = 2 }][*].a] }
output "tuple" { value = [mixed[1], mixed[2].three, length(mixed), [for m in mixed : toJSON(m)]] }
output "nested" { value = [[words], [[]], toJSON(pair)] }
output "shape" { value = [shape.width, shape.label == null] }
output "tried" { value = [try(words[3], later[3], free.no, "last"), can(pair.third), try(free.list[0].n, 0), can(later[2])] }
output "recovered" { value = recover(fromBase64("!"), "no: ${error}") }
output "lists" { value = [element(words, 4), max(range(count)...), min(3, ratio), lookup(free, "no", "yes"), entries(["x"])] }
output "strings" { value = [length("é👍🏽"), join("+", split(",", "a,,b")), toBase64("hi"), sha1("")] }
output "lazy" { value = lazy }
