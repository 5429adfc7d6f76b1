config "city" "string" {
  description = "Where the zoo is."
  default     = "Oslo"
}
config "pens" "map(int)" {}
config "gateCode" "string" {
  secret = true
}

resource "local" "pulumi:providers:zoo" {
  city = city
}

// The lions come first, and are never let go.
resource "lions" "zoo:index:Pen" {
  name   = "lions-${stack()}"
  animal = { kind = "cat", legs = 4 }
  diet   = "raw meat"
  size   = "12" # Square metres.
  gate = {
    name = "front"
    lock = { code = gateCode }
  }
  tags = { city = city, "cost centre" = 7 }
  options {
    provider      = local
    protect       = true
    ignoreChanges = [tags["cost centre"], gates[*].name]
  }
}

resource "keeper" "zoo:staff/v1:Keeper" {
  favourite = lions
}

resource "pen" "zoo:index:Pen" {
  name = range.key
  size = lions.size * range.value
  options {
    range     = pens
    dependsOn = [keeper]
  }
}

# A sign for each gate that the provider has made.
resource "sign" "zoo:index:Pen" {
  name = "sign"
  sign = stringAsset("Gate ${range.value.name}")
  options {
    range = lions.gates
  }
}

output "entrance" {
  value = "${lions.name}/${invoke("zoo:index:getGate", { name = lions.gate.name }).gate.name}"
}
output "sizes" {
  value = { for name, one in pen : name => one.size }
}
