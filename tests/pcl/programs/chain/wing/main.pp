config "neighbour" "string" {
  description = "The name of the pen next door."
}
config "cages" "int" {
  default = 1
}

resource "pen" "zoo:index:Pen" {
  name = "pen of ${cages}"
}
resource "cage" "zoo:index:Pen" {
  name = "cage ${range.value}"
  options {
    range = cages
  }
}
resource "sign" "zoo:index:Pen" {
  name = "next: ${neighbour}"
}

output "pen" {
  value = pen.name
}
output "sign" {
  value = sign.name
}
