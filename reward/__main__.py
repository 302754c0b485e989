from reward import moved

moved.main()
