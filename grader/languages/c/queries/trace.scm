; Functions and steps

(function_definition body: (compound_statement) @_body) @function
[(compound_statement) (case_statement)] @block
[(for_statement) (if_statement) (while_statement) (switch_statement) (preproc_if) (preproc_else) (preproc_elif)] @scope
((preproc_ifdef) @scope (#inside? @scope compound_statement))

[(sizeof_expression) (enum_specifier) (type_definition) (preproc_def) (preproc_function_def)] @skipped
((parameter_list) @skipped (#parent? @skipped abstract_function_declarator))
(function_declarator declarator: (parenthesized_declarator)) @skipped
(declaration (function_declarator parameters: (_) @skipped))
(declaration (pointer_declarator (function_declarator) @skipped))
(field_declaration (function_declarator) @skipped)
((declaration (storage_class_specifier) @_class) @skipped (#any-of? @_class "extern" "register"))

(expression_statement (_)) @statement
(declaration) @declaration
; A static variable gets its first value only once, however often the program passes its line.
((declaration (init_declarator)) @statement
  (#parent? @statement compound_statement case_statement)
  (#not-match? @statement "^[\\w\\s]*\\bstatic\\b"))
[(break_statement) (continue_statement) (goto_statement) (return_statement)] @jump

; C++ has another kind of node for the brackets, which may hold a declaration.
(if_statement condition: (_ (_) @test .) (#not-kind? @test comment declaration))
(while_statement condition: (_ (_) @loop_test .) (#not-kind? @loop_test comment declaration))
(do_statement condition: (_ (_) @loop_test) (#not-kind? @loop_test comment))
(for_statement condition: (_) @loop_test)

; Variables. The first pattern that fits a name says how it is shown.

(parameter_declaration
  declarator: (array_declarator declarator: (identifier) @variable)
  (#set! value ", FAIRDICE_TRACED_POINTER({name})"))
((array_declarator declarator: (array_declarator declarator: (identifier) @variable))
  (#not-inside? @variable parameter_declaration)
  (#set! value ", FAIRDICE_TRACED_TABLE({name})"))
((array_declarator declarator: (identifier) @variable)
  (#not-inside? @variable parameter_declaration)
  (#set! value ", FAIRDICE_TRACED_ARRAY({name})"))
((pointer_declarator declarator: (identifier) @variable) (#set! value ", FAIRDICE_TRACED_POINTER({name})"))
(init_declarator declarator: (identifier) @variable)
(parameter_declaration declarator: (identifier) @variable)
; A loop's first part has no room for the code that watches a variable with no value.
((declaration declarator: (identifier) @late_variable) @_declaration (#parent? @_declaration for_statement))
(declaration declarator: (identifier) @variable)

(identifier) @name
(field_expression argument: (identifier) operator: "." field: (field_identifier)) @member
(call_expression function: (_) @not_name)

; The runtime is told of each variable that has no value yet, and of each array that a pointer may lead to.

((declaration declarator: (identifier) @registered @unset) @_declaration
  (#not-match? @_declaration "^static")
  (#parent? @_declaration compound_statement)
  (#set! after "FAIRDICE_UNSET({name}, {name}); "))
((declaration declarator: (pointer_declarator declarator: (identifier) @registered @unset)) @_declaration
  (#not-match? @_declaration "^static")
  (#parent? @_declaration compound_statement)
  (#set! after "FAIRDICE_UNSET({name}, {name}); "))
((declaration declarator: (array_declarator declarator: (identifier) @registered)) @_declaration
  (#not-match? @_declaration "^static")
  (#parent? @_declaration compound_statement)
  (#set! after "FAIRDICE_UNSET({name}, {name}[0]); "))
((declaration declarator: (array_declarator declarator: (array_declarator declarator: (identifier) @registered)))
  @_declaration
  (#not-match? @_declaration "^static")
  (#parent? @_declaration compound_statement)
  (#set! after "FAIRDICE_UNSET({name}, {name}[0][0]); "))
((declaration (init_declarator declarator: (array_declarator declarator: (identifier) @registered))) @_declaration
  (#parent? @_declaration compound_statement)
  (#set! after "FAIRDICE_FILLED({name}); "))
; A jump to a `case` may not pass the code that watches a variable. So one with no value is not shown there.
(case_statement (declaration declarator: [(identifier) (array_declarator) (pointer_declarator)] @skipped))

; Reads and writes of what may have no value

(subscript_expression) @item
(subscript_expression argument: (_) @not_read)
(field_expression argument: (_) @not_read operator: ".")
(assignment_expression left: (_) @not_read operator: "=")
(pointer_expression operator: "&" argument: (_) @not_read)
(pointer_expression operator: "&" argument: (parenthesized_expression (_) @not_read))
; A macro may assign to its arguments.
((call_expression function: (identifier) @_macro arguments: (argument_list (_) @not_read))
  (#match? @_macro "^[A-Z_0-9]+$"))

((assignment_expression operator: "=") @wrapped (#set! before "FAIRDICE_SET(") (#set! after ")"))
((assignment_expression left: (_) @wrapped operator: "=") (#set! after " FAIRDICE_TO"))
((call_expression function: (_) @_function) @wrapped
  (#match? @_function "(scanf|scanf_s|gets|getline|memset|memcpy|strn?cpy|sn?printf|fread|fill|fill_n|swap|\\.get)$")
  (#set! before "(fairdice_lend(), ")
  (#set! after ")"))
