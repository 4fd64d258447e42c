from flyleg_envs.cli import main

raise SystemExit(main())
