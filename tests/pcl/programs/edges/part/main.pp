config "size" "int" {}
config "name" "string" { default = "size ${size}" }

resource "self" "zoo:index:Pen" {
  name = name
}
resource "late" "zoo:index:Pen" {
  name = "late"
  options {
    range = self.size > 0
  }
}

output "format" { value = "${self.name}!" }
