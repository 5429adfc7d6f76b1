variable "name" {}
variable "text" {}

variable "copies" {
  type = number
}

resource "local_file" "page" {
  count    = var.copies
  filename = "out/${var.name}-${count.index}"
  content  = var.text
}

data "local_file" "first" {
  filename   = local_file.page[0].filename
  depends_on = [local_file.page]
}

resource "terraform_data" "length" {
  input = length(data.local_file.first.content)
}

output "names" {
  value = local_file.page[*].filename
}
