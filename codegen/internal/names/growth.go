package names

import (
	"cmp"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// keepShared widens the types that the lock gives one name, so that it still
// fits them all after the server has added to only some. It returns their new classes.
func (n *namer) keepShared(decls []*model.Decl) map[*model.Decl]int {
	var names []string
	byName, keys := map[string][]*model.Decl{}, map[*model.Decl]string{}
	for _, p := range n.places {
		keys[p.decl] = p.key
		name := cmp.Or(n.pkg.locked[p.key+sharedSuffix], n.pkg.locked[p.key])
		if name == "" {
			continue
		}
		if byName[name] = append(byName[name], p.decl); len(byName[name]) == 2 {
			names = append(names, name)
		}
	}
	classes := model.Classify(decls)
	if names == nil {
		return classes
	}
	lost := func(d *model.Decl, key string) bool { return n.lock.Names[keys[d]][key] != "" }
	for _, name := range names {
		model.Widen(byName[name], classes, lost)
	}
	return model.Classify(decls)
}
