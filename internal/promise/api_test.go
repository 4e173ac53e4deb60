package promise

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	// These import the rest, so that no change to the API is met with a cached result.
	_ "xfmount/vfs/cyberpunk"
	_ "xfmount/vfs/frostbite"
)

var update = flag.Bool("update", false, "add new entries to api/go.txt")

func TestPromisedAPI(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("reading the API needs the go command")
	}
	var entries []string
	for _, pkg := range publicPackages(t) {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, line := range describe(object) {
					entries = append(entries, pkg.Path()+": "+strings.ReplaceAll(line, pkg.Path()+".", ""))
				}
			}
		}
	}
	for _, entry := range entries {
		if strings.Contains(entry, "/internal/") {
			t.Fatalf("an internal type is in the API: %s", entry)
		}
	}
	Keep(t, "../../api/go.txt", entries, *update)
}

// publicPackages loads every package that another module can import.
func publicPackages(t *testing.T) (public []*types.Package) {
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(goList(t, "-export", "-f={{.Export}}", path))
	})
	for path := range strings.FieldsSeq(goList(t, `-f={{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "xfmount/...")) {
		if slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		public = append(public, pkg)
	}
	return public
}

func goList(t *testing.T, args ...string) string {
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Stderr = t.Output()
	printed, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(printed))
}

// describe gives a line for each thing about an object that a caller can depend on.
func describe(object types.Object) []string {
	name := object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.Func:
		return []string{"func " + name + signature(object.Signature())}
	case *types.TypeName:
		if object.IsAlias() {
			return []string{"type " + name + " = " + spell(object.Type())}
		}
		return describeType(name, object.Type())
	}
	return []string{"var " + name + " " + spell(object.Type())}
}

func describeType(name string, named types.Type) (lines []string) {
	switch shape := named.Underlying().(type) {
	case *types.Interface:
		// One line, because even a new method breaks those who implement it.
		for method := range shape.Methods() {
			lines = append(lines, method.Name()+signature(method.Signature()))
		}
		return []string{"type " + name + " interface { " + strings.Join(lines, "; ") + " }"}
	case *types.Struct:
		lines = append(fields(name, shape), "type "+name+" struct")
	default:
		lines = []string{"type " + name + " " + spell(shape)}
	}
	onValue := types.NewMethodSet(named)
	for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if method := selection.Obj().(*types.Func); method.Exported() {
			receiver := name
			if onValue.Lookup(nil, method.Name()) == nil {
				receiver = "*" + name
			}
			lines = append(lines, "method ("+receiver+") "+method.Name()+signature(method.Signature()))
		}
	}
	return lines
}

func fields(owner string, shape *types.Struct) (lines []string) {
	for field := range shape.Fields() {
		if field.Exported() {
			lines = append(lines, "field "+owner+"."+field.Name()+" "+spell(field.Type()))
		}
		if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			lines = append(lines, fields(owner, inner)...)
		}
	}
	return lines
}

// spell writes a type without the names of parameters, which are free to change.
func spell(t types.Type) string {
	if function, ok := types.Unalias(t).(*types.Signature); ok {
		return "func" + signature(function)
	}
	return types.Unalias(t).String()
}

func signature(s *types.Signature) string {
	list := func(tuple *types.Tuple) (spelled []string) {
		for v := range tuple.Variables() {
			spelled = append(spelled, spell(v.Type()))
		}
		return spelled
	}
	params, results := list(s.Params()), strings.Join(list(s.Results()), ", ")
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	if s.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace("(" + strings.Join(params, ", ") + ") " + results)
}
