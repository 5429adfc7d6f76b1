# Every form of the native syntax.
block "label" bare {
  one { inline = -1.5e3 } // A comment.
  /* Another
     one. */
  math  = !a && b || 1 + 2 * (3 - c) % 4 >= 5 ? null : true
  paths = [a.b[0]["k"].c, a[b].0, a.*.b.0, a[*].b[*].c[d], (a).b, f(x).y]
  calls = provider::p::f(g(), [1, 2,]...)
  object = {
    a = 1, "b" : 2
    (c) = { for k, v in m : k => v... if v != "é" }
  }
  text = "a\n\u00e9 $${b} ${c ~} %{if d}e%{else}f%{endif}"
  here = <<-EOT
    one ${two}
    %{~ for i, x in list ~}
      ${x}
    %{~ endfor ~}
  EOT
}
