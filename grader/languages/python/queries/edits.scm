; Functions and statements

(function_definition name: (_) @function_name) @function
[(block) (module)] @block
(_ body: (block) @body)

[
  (assert_statement) (break_statement) (continue_statement) (delete_statement) (expression_statement)
  (for_statement) (global_statement) (if_statement) (match_statement) (nonlocal_statement) (pass_statement)
  (raise_statement) (return_statement) (try_statement) (while_statement) (with_statement)
] @statement

(expression_statement) @plain_statement
(expression_statement . (string)) @documentation
[(break_statement) (continue_statement)] @jump
(return_statement) @return

(for_statement right: (_) @walked) @loop
(while_statement condition: (_) @condition) @loop @while_loop
(if_statement condition: (_) @condition consequence: (_) @body) @branch
(elif_clause condition: (_) @condition) @alternative @else_if_clause
(else_clause) @alternative @else_clause
(parenthesized_expression) @brackets

; Expressions

(binary_operator) @operation @arithmetic
[(boolean_operator) (comparison_operator) (augmented_assignment)] @operation
(assignment) @operation @assignment
[(not_operator) (unary_operator)] @unary
((parenthesized_expression) @grouping (#parent? @grouping binary_operator conditional_expression))

(call) @call
(argument_list) @arguments
((call function: (_) @_function arguments: (argument_list (_) @bound)) (#eq? @_function "range"))
((subscript subscript: (_) @index .) (#not-kind? @index slice))
(slice (_) @index)
(return_statement (_) @given_value)

[(integer) (keyword_argument)] @not_number
(integer) @number
((string) @text (#not-parent? @text expression_statement))
[(identifier) (true) (false)] @word

; Variables

(identifier) @name @mention
((identifier) @not_variable (#parent? @not_variable call dotted_name))
(attribute attribute: (_) @not_variable)
(_ name: (identifier) @not_variable)

((identifier) @parameter (#parent? @parameter parameters lambda_parameters typed_parameter))
(default_parameter name: (identifier) @parameter)
(typed_default_parameter name: (identifier) @parameter)
[
  (assignment left: (identifier) @assigned)
  (augmented_assignment left: (identifier) @assigned)
  (for_statement left: (identifier) @assigned)
  (for_in_clause left: (identifier) @assigned)
]
((identifier) @assigned (#parent? @assigned pattern_list tuple_pattern list_pattern as_pattern_target))
(subscript value: (identifier) @indexed)

(assignment left: (_) @changed)
(augmented_assignment left: (_) @changed)
((attribute object: (_) @changed attribute: (_) @_method) (#eq? @_method "append"))
(assignment right: (_)) @setting

((identifier) @may_be_field
  (#inside? @may_be_field class_definition)
  (#not-parent? @may_be_field parameters attribute))
((attribute object: (identifier) @may_be_field) (#inside? @may_be_field class_definition))

; `==` stands where `=` was meant.

((expression_statement (comparison_operator "==" @rewritten))
  (#rewrite! operator "="))

; A result is printed or thrown away, where it should be returned or kept.

((expression_statement) @rewritten @_statement
  (#not-match? @_statement "^print\\b")
  (#rewrite! structure "return {_statement}"))
((expression_statement (call function: (_) @_function arguments: (_) @_value)) @rewritten
  (#eq? @_function "print")
  (#rewrite! structure "return {_value}"))
((expression_statement (call function: (attribute object: (identifier) @_name)) @rewritten @_call)
  (#rewrite! structure "{_name} = {_call}"))
((expression_statement
  (call function: (_) @_function arguments: (argument_list . (identifier) @_name)) @rewritten @_call)
  (#not-match? @_function "^\\w+\\.\\w+$")
  (#rewrite! structure "{_name} = {_call}"))

; A method that changes its list returns nothing.

((assignment right: (call function: (attribute object: (identifier))) @_call) @rewritten
  (#rewrite! structure "{_call}"))
((return_statement (call function: (attribute object: (identifier) @_list)) @_call) @rewritten
  (#rewrite! structure "{_call}; return {_list}"))

; A list is shared where it should be copied, or walked where its places should be.

((assignment right: (identifier)) @rewritten @_assignment
  (#rewrite! conversion "{_assignment}[:]"))
((for_statement right: (identifier) @rewritten @_list)
  (#rewrite! conversion "list({_list})" "range(len({_list}))" "range({_list})"))
((for_statement right: (call) @rewritten @_length)
  (#match? @_length "^len\\(")
  (#rewrite! conversion "range({_length})"))

; A record stands where its field was meant, an item where a list of it was, or a list where a tuple was.

((comparison_operator (identifier) @rewritten @_record)
  (#rewrite! conversion "{_record}[0]" "{_record}[1]"))
((binary_operator left: [(identifier) (subscript)] @rewritten @_item operator: "+")
  (#rewrite! conversion "[{_item}]"))
((binary_operator operator: "+" right: [(identifier) (subscript)] @rewritten @_item)
  (#rewrite! conversion "[{_item}]"))
([(tuple . (_) @_item .) (list . (_) @_item .)] @rewritten
  (#rewrite! conversion "({_item},)" "[{_item}]"))
([(tuple) (list)] @rewritten
  (#any-of? @rewritten "()" "[]")
  (#rewrite! conversion "()" "[]"))

; An empty tuple is not equal to an empty list, nor either to `None`.

((comparison_operator . (_) @_value . (_) @_empty .) @rewritten
  (#any-of? @_empty "()" "[]" "None" "False" "\"\"" "''")
  (#rewrite! operator "not {_value}" "{_value}"))

; Round and square brackets are taken for one another, or forgotten.

((attribute) @rewritten @_method
  (#not-parent? @rewritten call)
  (#rewrite! operator "{_method}()"))
((call function: (_) @_function arguments: (argument_list . (_) @_argument .)) @rewritten
  (#not-parent? @rewritten expression_statement)
  (#rewrite! conversion "{_function}[{_argument}]" "{_argument}"))
((subscript value: (_) @_value . subscript: (_) @_index) @rewritten
  (#rewrite! conversion "{_value}" "{_index}" "{_value}({_index})"))

; An optional argument is forgotten.

((call function: (_) @_function arguments: (argument_list ")" @rewritten) @_arguments)
  (#match? @_function "sort$")
  (#eq? @_arguments "()")
  (#rewrite! operator "reverse=True)"))
((call function: (_) @_function arguments: (argument_list ")" @rewritten) @_arguments)
  (#match? @_function "sort$|^sorted$")
  (#not-eq? @_arguments "()")
  (#rewrite! operator ", reverse=True)"))
((call function: (_) @_function arguments: (argument_list ")" @rewritten) @_arguments)
  (#eq? @_function "print")
  (#not-eq? @_arguments "()")
  (#rewrite! operator ", end=\"\")"))
((call function: (_) @_function arguments: (argument_list ")" @rewritten) @_arguments)
  (#match? @_function "\\.pop$")
  (#eq? @_arguments "()")
  (#rewrite! operator "0)"))
