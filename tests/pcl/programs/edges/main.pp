config "marker" "string" {}

resource "first" "zoo:index:Pen" {
  name = "first"
  gate = { name = "front" }
}
read "old" "zoo:index:Pen" {
  id   = "old-7"
  name = "old"
}

held  = { open = first.name, hidden = secret("canary-7f3a") }
gates = [{ name = "a" }, { name = first.name, widthCm = "90" }]

hook resource "mark" {
  command = ["touch", "${marker}-${args.name}"]
}

resource "second" "zoo:index:Pen" {
  name  = held.open
  class = held.hidden
  gate  = first.size > 99 ? { name = "wide" } : null
  gates = gates
  extra = [1, { a = first.id }]
  options {
    hooks          = { afterCreate = [mark] }
    aliases        = [{ name = "once", noParent = true }]
    customTimeouts = { delete = "5m" }
    version        = "2.2.0"
  }
}

# The schema wants plain values here.
resource "tour" "zoo:index:Tour" {
  entrance = first.gate
  minutes  = first.size
}

component "part" "./part" {
  size = first.size
}

output "found" { value = resourceExists("zoo:index:Pen", old.id, { name = "old" }) }
output "ticket" { value = call(tour, "book", { seats = "2" }).ticket }
output "format" { value = part.format }
