package corpus

// suiteExceptions lists the valid instances that do not come back equal, as
// "FILE/GROUP/TEST" counted from 0. The reasons are model-labelled.
var suiteExceptions = []exception{
	{
		`a schema with keywords for objects or arrays and no "type" is taken to mean that type, so other kinds do not fit`,
		[]string{
			"additionalProperties/0/2", "additionalProperties/0/3", "additionalProperties/0/4", "items/0/2",
			"items/0/3", "patternProperties/0/4", "patternProperties/0/5", "patternProperties/0/6",
			"prefixItems/0/5", "properties/0/4", "properties/0/5", "properties/5/0",
			"properties/5/1", "ref/0/0", "ref/0/1", "ref/21/0",
			"required/0/2", "required/0/3", "required/0/4", "required/0/5",
			"required/0/6", "unevaluatedItems/25/0", "unevaluatedItems/25/1", "unevaluatedItems/25/2",
			"unevaluatedItems/25/3", "unevaluatedItems/25/4", "unevaluatedItems/25/5", "unevaluatedProperties/36/0",
			"unevaluatedProperties/36/1", "unevaluatedProperties/36/2", "unevaluatedProperties/36/3", "unevaluatedProperties/36/4",
			"unevaluatedProperties/36/5",
		},
	},
	{
		"a tuple keeps further items only if the schema describes them",
		[]string{
			"prefixItems/0/3", "prefixItems/2/0", "unevaluatedItems/10/1", "unevaluatedItems/21/0",
			"uniqueItems/1/4", "uniqueItems/1/5", "uniqueItems/4/4", "uniqueItems/4/5",
			"uniqueItems/4/6", "uniqueItems/4/7",
		},
	},
	{
		"tuple positions that only then or else describes get no field",
		[]string{"unevaluatedItems/14/0", "unevaluatedItems/14/2"},
	},
	{
		"a member that only a pattern under if describes gets no field",
		[]string{"unevaluatedProperties/39/0"},
	},
}
