package migrate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/cfn-ecs/internal/legacy"
	"example.com/cfn-ecs/internal/migrate/rewrite"
	"example.com/cfn-ecs/internal/template"
)

// namesIn returns every name that something declares or refers to, the local variables of Fn::Sub included.
func namesIn(t *template.Template) map[string]bool {
	names := map[string]bool{}
	declare := func(mapping *template.Node) {
		for _, field := range mapping.Entries() {
			names[field.Key.Text] = true
		}
	}
	declare(t.Root.Get("Parameters"))
	declare(t.Root.Get("Resources"))
	t.Root.Walk(func(n *template.Node) bool {
		if function, argument := n.Intrinsic(); function == "Fn::Sub" && len(argument.Items) == 2 {
			declare(argument.Items[1])
		}
		return true
	})
	for _, reference := range template.References(t.Root) {
		names[reference.Name] = true
	}
	return names
}

var logicalID = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// newID takes the preferred name if it is free, and else the first free one of stemV2, stemV3 and so on.
func (m *migration) newID(preferred, stem string) string {
	id := preferred
	if !logicalID.MatchString(id) {
		id = stem
	}
	for version := 2; m.taken[id]; version++ {
		id = stem + "V" + strconv.Itoa(version)
	}
	m.taken[id] = true
	return id
}

// dependsOnEntries returns the entries of every DependsOn below the Resources section, those inside Fn::ForEach too.
func dependsOnEntries(resources *template.Node) []*template.Node {
	var entries []*template.Node
	resources.Walk(func(n *template.Node) bool {
		isResource := n.Get("Type").String() != ""
		if isResource {
			entries = append(entries, n.Get("DependsOn").Elements()...)
		}
		return !isResource
	})
	return entries
}

// renameReferences gives the task definitions their new ids, everywhere.
func (m *migration) renameReferences() {
	const attribute = "TaskDefinitionArn" // the only one that legacy lets through, under several names
	m.Root.Walk(func(n *template.Node) bool {
		if names := n.Get("Fn::GetAtt").Elements(); len(names) == 2 && m.newIDs[names[0].Text] != "" {
			names[1].Text = attribute
		}
		return true
	})
	for _, reference := range template.References(m.Root) {
		id, n := m.newIDs[reference.Name], reference.Node
		if id == "" {
			continue
		}
		old := reference.Name
		if reference.Attribute != "" && n.Text != old {
			old, id = old+"."+reference.Attribute, id+"."+attribute
		}
		if reference.Function == "Fn::Sub" {
			n.Text = regexp.MustCompile(`\$\{\s*`+regexp.QuoteMeta(old)+`\s*\}`).ReplaceAllLiteralString(n.Text, "${"+id+"}")
		} else {
			n.Text = id
		}
	}
	names := dependsOnEntries(m.Root.Get("Resources"))
	for _, field := range m.Root.Get("Resources").Entries() {
		names = append(names, field.Key)
	}
	for _, name := range names {
		if id := m.newIDs[name.Text]; id != "" {
			name.Text = id
		}
	}
}

func dependsOn(r *template.Resource) []string {
	var ids []string
	for _, entry := range r.Node.Get("DependsOn").Elements() {
		ids = append(ids, entry.Text)
	}
	return ids
}

// reorder takes the id remove, if any, out of a resource's DependsOn, and puts in each of add that the resource
// does not refer to yet. It returns those.
func reorder(r *template.Resource, remove string, add []string) []string {
	known := map[string]bool{r.ID: true}
	for _, reference := range r.References() {
		known[reference.Name] = known[reference.Name] || !reference.Conditional
	}
	old := r.Node.Get("DependsOn")
	entries := slices.Clone(old.Elements())
	var added []string
	for _, id := range add {
		if known[id] {
			continue
		}
		known[id], added = true, append(added, id)
		// Reusing the entry keeps its place and its comment.
		if i := slices.IndexFunc(entries, func(n *template.Node) bool { return n.Text == remove }); i >= 0 {
			entries[i].Text = id
		} else {
			entries = append(entries, template.NewScalar(id))
		}
	}
	switch entries = slices.DeleteFunc(entries, func(n *template.Node) bool { return n.Text == remove }); {
	case len(entries) == 0:
		rewrite.Remove(r.Node, "DependsOn")
	case old == nil:
		rewrite.InsertAfter(r.Node, "Type", template.NewField("DependsOn", template.NewList(entries...)))
	case old.Kind == template.List:
		old.Items = entries
	case len(entries) > 1 || old.Kind == template.Absent:
		rewrite.Set(r.Node, "DependsOn", rewrite.Copy(template.NewList(entries...)))
	}
	return added
}

// A function's kit is what exists only to run it.
var kitTypes = []string{"AWS::Lambda::Function", "AWS::Serverless::Function", "AWS::IAM::Role", "AWS::IAM::Policy", "AWS::IAM::RolePolicy",
	"AWS::Lambda::Permission"}

// kitOf returns a function with its role, the policies of that role alone, and its permissions.
func (m *migration) kitOf(function *template.Resource) []*template.Resource {
	kit := []*template.Resource{function}
	if n := properties(function, "Role"); n != nil {
		if role := m.Resource(m.identify(n)); role != nil && role.Type == "AWS::IAM::Role" {
			kit = append(kit, role)
		}
	}
	for _, r := range ofType(m.Template, kitTypes[3:]...) {
		holders := slices.Concat(properties(r, "Roles").Elements(), properties(r, "Users").Elements(), properties(r, "Groups").Elements(),
			properties(r, "RoleName").Elements(), properties(r, "FunctionName").Elements())
		if len(holders) == 1 && slices.ContainsFunc(kit, func(owner *template.Resource) bool { return m.names(holders, owner.ID) }) {
			kit = append(kit, r)
		}
	}
	return kit
}

// removeUnused removes the waiters, and as much of the replaced resources' kits as nothing else uses.
func (m *migration) removeUnused() {
	var waiters []string
	var kit []*template.Resource
	for _, c := range m.replaced {
		if c.Kind == legacy.Waiter {
			waiters = append(waiters, c.ID)
		}
		// A SAM function with events of its own is in use, though nothing refers to it.
		if c.Function != nil && !slices.Contains(kit, c.Function) && properties(c.Function, "Events") == nil {
			kit = append(kit, slices.DeleteFunc(m.kitOf(c.Function), func(r *template.Resource) bool { return slices.Contains(kit, r) })...)
		}
	}
	rewrite.Remove(m.Root.Get("Resources"), waiters...)
	for _, c := range m.replaced {
		for _, r := range kit {
			reorder(c.Resource, r.ID, nil)
		}
	}
	for _, r := range m.unused(kit) {
		rewrite.Remove(m.Root.Get("Resources"), r.ID)
		m.plan.change("%s (%s) is removed: nothing else uses it.", r.ID, r.Type)
		if name := properties(r, "FunctionName"); name != nil && r.Type != "AWS::Lambda::Permission" || properties(r, "RoleName") != nil && r.Type == "AWS::IAM::Role" {
			m.plan.note("%s has a fixed name, so another stack could be using it. Make sure that none does before you deploy.", r.ID)
		}
	}
}

// unused returns the members of the kits that only other such members refer to.
func (m *migration) unused(kit []*template.Resource) []*template.Resource {
	candidates, keptBy := map[string]bool{}, map[string]string{}
	for _, r := range kit {
		candidates[r.ID] = true
	}
	var keep func(id, user string)
	use := func(n *template.Node, user string) {
		for _, reference := range template.References(n) {
			keep(reference.Name, user)
		}
		for _, entry := range dependsOnEntries(n) {
			keep(entry.Text, user)
		}
	}
	keep = func(id, user string) {
		if !candidates[id] || keptBy[id] != "" {
			return
		}
		keptBy[id] = user
		use(m.Resource(id).Node, id)
		for _, r := range kit { // a policy or a permission stays with its holder
			if slices.Contains(kitTypes[3:], r.Type) && slices.ContainsFunc(r.References(), func(ref template.Reference) bool { return ref.Name == id }) {
				keep(r.ID, id)
			}
		}
	}
	for _, section := range m.Root.Fields {
		for _, field := range section.Value.Entries() {
			if section.Key.Text != "Resources" {
				use(field.Value, strings.TrimSuffix(section.Key.Text, "s")+" "+field.Key.Text)
			} else if !candidates[field.Key.Text] {
				use(field.Value, field.Key.Text)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(kit), func(r *template.Resource) bool {
		if user := keptBy[r.ID]; user != "" {
			m.plan.note("%s stays, because %s uses it.", r.ID, user)
		}
		return keptBy[r.ID] != ""
	})
}
