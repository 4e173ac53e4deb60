package main

import (
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"xfmount/internal/promise"
)

func TestPromisedCommands(t *testing.T) {
	root := (&app{}).rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	var entries []string
	eachCommand(root, func(cmd *cobra.Command) {
		path := cmd.CommandPath()
		entries = append(entries, path)
		for _, alias := range cmd.Aliases {
			entries = append(entries, cmd.Parent().CommandPath()+" "+alias+" = "+cmd.Name())
		}
		list := func(f *pflag.Flag) {
			entries = append(entries, path+" --"+f.Name+" "+f.Value.Type())
			if f.Shorthand != "" {
				entries = append(entries, path+" -"+f.Shorthand+" = --"+f.Name)
			}
		}
		cmd.LocalFlags().VisitAll(list)
		cmd.InheritedFlags().VisitAll(list)
	})
	promise.Keep(t, projectRoot+"/api/commands.txt", entries, *update)
}
