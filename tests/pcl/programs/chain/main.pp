# Each wing is named after the other's pen.
component "east" "./wing" {
  neighbour = west.pen
}
component "west" "./wing" {
  neighbour = east.pen
  cages     = 2
}

output "signs" {
  value = [east.sign, west.sign]
}
